"""Classifies nodes, and infers layer by layer. It runs as well with PyG's loader in the import."""

import torch
from torch_geometric.nn import GraphSAGE

from generated import GROUPS, papers
from graphflux import NeighborLoader

torch.manual_seed(0)
data = papers()
model = GraphSAGE(data.num_features, 32, 2, GROUPS)
optimizer = torch.optim.Adam(model.parameters(), 0.005)
loader = NeighborLoader(data, [10, 10], input_nodes=data.train_mask, batch_size=256, shuffle=True)

for epoch in range(6):
    total = 0.0
    for batch in loader:
        optimizer.zero_grad()
        logits = model(batch.x, batch.edge_index)[: batch.batch_size]
        loss = torch.nn.functional.cross_entropy(logits, batch.y[: batch.batch_size])
        loss.backward()
        optimizer.step()
        total += loss.item() * batch.batch_size
    print(f"epoch {epoch}: loss {total / len(loader.dataset):.3f}")

guesses = model.eval().inference(NeighborLoader(data, [-1], batch_size=4096)).argmax(1)
print(f"test accuracy {(guesses == data.y)[data.test_mask].float().mean():.4f}")
