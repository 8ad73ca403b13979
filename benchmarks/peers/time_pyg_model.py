"""Times the model of train_pyg.py as ModelTiming times GraphFlux's. Arguments: DATASET WARMUP_STEPS TIMED_STEPS."""

import json
import sys
import time
from itertools import islice
from pathlib import Path

import torch
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader
from torch_geometric.utils import spmm

import harness
from pyg_dataset import Dataset
from train_pyg import BATCH_SIZE, FANOUT, HIDDEN, LEARNING_RATE, Sage, blocks_of

ROWS = 4096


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


@torch.no_grad()
def inference_seconds(model: Sage, data: Data) -> float:
    """GraphFlux's method, since a loader would project each node many times and one whole pass needs over 24 GiB."""
    sources, destinations = data.edge_index
    starts = torch.searchsorted(destinations, torch.arange(data.num_nodes + 1))
    parts = []
    for first in range(0, data.num_nodes, ROWS):
        own = starts[first : first + ROWS + 1]
        columns = sources[own[0] : own[-1]]
        parts.append(
            torch.sparse_csr_tensor(own - own[0], columns, torch.ones(len(columns)), (len(own) - 1, len(starts) - 1))
        )
    start, x = time.perf_counter(), data.x
    for layer in model.layers:
        messages, out = layer.lin(x).relu_(), torch.empty(len(x), HIDDEN)
        for part, own, rows in zip(parts, x.split(ROWS), out.split(ROWS), strict=True):
            rows.copy_(functional.gelu(layer.lin_l(spmm(part, messages, "mean")) + layer.lin_r(own)))
        x = out
        del messages, own, rows
    model.output(x)
    return time.perf_counter() - start


def main() -> None:
    torch.set_num_threads(2)
    dataset = Dataset(Path(sys.argv[1]))
    data = dataset.graph()
    data.x, data.edge_index, data.y = data.x.float(), data.edge_index.long(), dataset.labels("train")
    model = Sage(data.num_features, 1 + int(data.y.max()))
    step = step_seconds(model, data, dataset.items("train")[1]["seeds"], *map(int, sys.argv[2:]))
    print(json.dumps({"step_s": step, "inference_s": inference_seconds(model, data)}))


if __name__ == "__main__":
    main()
