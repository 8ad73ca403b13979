"""Classifies nodes in two processes. It runs as well with PyG's loader in the import."""

import tempfile
from pathlib import Path

import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DistributedSampler
from torch_geometric.data import Data
from torch_geometric.nn import GraphSAGE

from generated import GROUPS, papers
from graphflux import NeighborLoader

PROCESSES = 2


def train(rank: int, data: Data, meeting: str) -> None:
    distributed.init_process_group("gloo", meeting, rank=rank, world_size=PROCESSES)
    torch.set_num_threads(1)
    torch.manual_seed(rank)
    model = DistributedDataParallel(GraphSAGE(data.num_features, 32, 2, GROUPS))
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    sampler = DistributedSampler(range(int(data.train_mask.sum())))
    loader = NeighborLoader(data, [10, 10], input_nodes=data.train_mask, batch_size=128, sampler=sampler)
    for epoch in range(6):
        sampler.set_epoch(epoch)
        for batch in loader:
            optimizer.zero_grad()
            logits = model(batch.x, batch.edge_index)[: batch.batch_size]
            torch.nn.functional.cross_entropy(logits, batch.y[: batch.batch_size]).backward()
            optimizer.step()
    if rank == 0:
        guesses = model.module(data.x, data.edge_index).argmax(1)
        print(f"test accuracy {(guesses == data.y)[data.test_mask].float().mean():.4f}")
    distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(train, (papers(), Path(folder, "meeting").as_uri()), PROCESSES)
