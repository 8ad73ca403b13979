"""Times PyG's models as ModelTiming times GraphFlux's, with its arguments."""

import json
import sys
import time
from itertools import islice
from pathlib import Path

import torch
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader

import harness
from pyg_dataset import Dataset
from pyg_inference import NETWORKS
from train_pyg import BATCH_SIZE, FANOUT, LEARNING_RATE, Sage, blocks_of


def step_seconds(model: Sage, data: Data, seeds: torch.Tensor, warmup: int, steps: int) -> float:
    loader = NeighborLoader(data, FANOUT, input_nodes=seeds, batch_size=BATCH_SIZE, shuffle=True, is_sorted=True)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    batches = harness.epochs(loader)

    def run(count: int) -> float:
        start = time.perf_counter()
        for batch in islice(batches, count):
            optimizer.zero_grad()
            functional.cross_entropy(model(batch.x, blocks_of(batch)), batch.y[: batch.batch_size]).backward()
            optimizer.step()
        return time.perf_counter() - start

    run(warmup)
    return run(steps) / steps


def main() -> None:
    torch.set_num_threads(2)
    dataset, job = Dataset(Path(sys.argv[1])), sys.argv[2]
    data, labels = dataset.graph(), dataset.labels("train")
    classes = 1 + int(labels.max())
    if isinstance(data, Data):
        data.x, data.edge_index = data.x.float(), data.edge_index.long()
    if job == "train":
        data.y, seeds = labels, dataset.items("train")[1]["seeds"]
        seconds = step_seconds(Sage(data.num_features, classes), data, seeds, *map(int, sys.argv[3:]))
    else:
        work = torch.no_grad()(NETWORKS[job](data, classes))
        start = time.perf_counter()
        work()
        seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
