"""Predicts links between two types of node. It runs as well with PyG's loader in the import."""

import torch
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.nn import GraphSAGE, to_hetero
from torch_geometric.transforms import RandomLinkSplit

from generated import shop
from graphflux import LinkNeighborLoader

BUYS = "user", "buys", "item"

torch.manual_seed(0)
split = RandomLinkSplit(
    num_val=0.0,
    num_test=0.2,
    disjoint_train_ratio=0.4,
    add_negative_train_samples=False,
    edge_types=BUYS,
    rev_edge_types=("item", "rev_buys", "user"),
)
train, _, test = split(shop())
model = to_hetero(GraphSAGE(16, 32, 2), train.metadata())
optimizer = torch.optim.Adam(model.parameters(), 0.005)


def loader_of(data: HeteroData, **options: object) -> LinkNeighborLoader:
    links = data[BUYS]
    return LinkNeighborLoader(
        data, [10, 10], (BUYS, links.edge_label_index), links.edge_label, batch_size=512, **options
    )


def score(batch: HeteroData) -> Tensor:
    out, (users, items) = model(batch.x_dict, batch.edge_index_dict), batch[BUYS].edge_label_index
    return (out["user"][users] * out["item"][items]).sum(1)


loader = loader_of(train, neg_sampling="binary", shuffle=True)
for _ in range(8):
    for batch in loader:
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(score(batch), batch[BUYS].edge_label).backward()
        optimizer.step()

with torch.no_grad():
    scores, labels = torch.cat([torch.stack([score(batch), batch[BUYS].edge_label]) for batch in loader_of(test)], 1)
print(f"test AUC {(scores[labels == 1, None] > scores[labels == 0]).float().mean():.4f}")
