"""Times PyG's answer for one node of a frozen graph, with the model and the rate of LiveRates.

It prints the best of one or two threads, and of edge lists or sparse matrices.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from torch_geometric.loader import NeighborLoader
from torch_geometric.nn import SAGEConv
from torch_geometric.utils import to_torch_csr_tensor

from pyg_dataset import Dataset

PER_SECOND, WARM_QUESTIONS, SECONDS, HIDDEN = 250, 500, 8, 256
SHARES = {"p50_ms": 0.5, "p99_ms": 0.99}


def latencies(ask: Callable[[], object]) -> dict[str, float]:
    for _ in range(WARM_QUESTIONS):
        ask()
    millis, start = [], time.perf_counter()
    for i in range(SECONDS * PER_SECOND):
        due = start + i / PER_SECOND
        time.sleep(max(0.0, due - time.perf_counter()))
        ask()
        millis.append(1000 * (time.perf_counter() - due))
    return {name: round(float(np.quantile(millis, share)), 3) for name, share in SHARES.items()}


@torch.inference_mode()
def main() -> None:
    dataset = Dataset(Path(sys.argv[1]))
    data = dataset.graph()
    data.edge_index = data.edge_index.long()
    layers = [SAGEConv(width, HIDDEN, project=True) for width in (data.num_features, HIDDEN)]
    output = torch.nn.Linear(HIDDEN, 1 + int(dataset.labels("train").max()))
    loader = NeighborLoader(data, [10, 10], is_sorted=True)
    random = np.random.default_rng(1)

    def ask(sparse: bool) -> list[float]:
        batch = loader([int(random.integers(data.num_nodes))])
        x = batch.x
        for layer, hops in zip(layers, (2, 1)):
            edges = batch.edge_index[:, : sum(batch.num_sampled_edges[:hops])]
            rows = sum(batch.num_sampled_nodes[:hops])
            block = to_torch_csr_tensor(edges.flip(0), size=(rows, len(x))) if sparse else edges
            x = functional.gelu(layer((x, x[:rows]), block))
        return output(x)[0].softmax(0).tolist()

    results = []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        results += [latencies(partial(ask, sparse)) for sparse in (False, True)]
    print(json.dumps({name: min(result[name] for result in results) for name in SHARES}))


if __name__ == "__main__":
    main()
