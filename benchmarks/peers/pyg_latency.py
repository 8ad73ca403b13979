"""Times PyG's answer for one node of a frozen graph, as LiveRates times a live graph's."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch_geometric.loader import NeighborLoader
from torch_geometric.nn import GraphSAGE

from pyg_dataset import Dataset

PER_SECOND, WARM_SECONDS, SECONDS = 500, 2, 5


@torch.inference_mode()
def main() -> None:
    torch.set_num_threads(int(sys.argv[2]))
    dataset = Dataset(Path(sys.argv[1]))
    data, trim = dataset.graph(), sys.argv[3] == "trim"
    data.edge_index = data.edge_index.long()
    model = GraphSAGE(data.num_features, 256, 2, 1 + int(dataset.labels("train").max())).eval()
    loader = NeighborLoader(data, [10, 10], is_sorted=True)
    random = np.random.default_rng(1)

    def ask() -> None:
        batch = loader([int(random.integers(data.num_nodes))])
        hops = {"num_sampled_nodes_per_hop": batch.num_sampled_nodes, "num_sampled_edges_per_hop": batch.num_sampled_edges}
        model(batch.x, batch.edge_index, **(hops if trim else {}))[0].softmax(0).tolist()

    start = time.perf_counter()
    while time.perf_counter() - start < WARM_SECONDS:
        ask()
    millis, start = [], time.perf_counter()
    for i in range(SECONDS * PER_SECOND):
        due = start + i / PER_SECOND
        time.sleep(max(0.0, due - time.perf_counter()))
        ask()
        millis.append(1000 * (time.perf_counter() - due))
    shares = {"p50_ms": 0.5, "p99_ms": 0.99, "p999_ms": 0.999}
    print(json.dumps({name: round(float(np.quantile(millis, share)), 3) for name, share in shares.items()}))


if __name__ == "__main__":
    main()
