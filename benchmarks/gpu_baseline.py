#!/usr/bin/env python3
"""Trains GpuBenchmark's model in PyTorch and PyG on the batches that it saved, and sets its figures beside that.

The baseline pays nothing for sampling, since PyG's samplers need libraries that a GPU machine may lack. It gathers
features on the CPU into pinned buffers and copies them on a side stream, ahead of the model. It runs with both of
PyG's edge formats, and the faster counts.
"""

import argparse
import contextlib
import json
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import SAGEConv

VERSION = 1
LAYERS = 3
AHEAD = 2


@dataclass
class Batch:
    nodes: Tensor
    labels: Tensor
    edges: list[Tensor]
    destinations: list[int]


class Sage(nn.Module):
    def __init__(self, inputs: int, hidden: int, classes: int) -> None:
        super().__init__()
        widths = [inputs] + [hidden] * (LAYERS - 1)
        self.layers = nn.ModuleList(SAGEConv(width, hidden, project=True) for width in widths)
        self.output = nn.Linear(hidden, classes)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        for layer, edges, count in zip(self.layers, batch.edges, batch.destinations, strict=True):
            x = nn.functional.dropout(nn.functional.gelu(layer((x, x[:count]), edges)), 0.5)
        return self.output(x)


def read_matrices(file: Path) -> Iterator[Tensor]:
    words = torch.from_numpy(np.fromfile(file, dtype="<i4"))
    at = 0
    while at < len(words):
        rows, columns = words[at : at + 2].tolist()
        yield words[at + 2 : at + 2 + rows * columns].view(rows, columns)
        at += 2 + rows * columns


def read_batches(file: Path, sparse: bool, device: torch.device) -> tuple[Tensor, list[Batch]]:
    """Returns the feature table on the CPU, and batches whose edges and labels are already on the device."""
    matrices = read_matrices(file)
    if next(matrices).item() != VERSION:
        raise SystemExit(f"{file} is not of version {VERSION}; write it with this checkout's GpuBenchmark")
    features = next(matrices).view(torch.float32)
    batches = []
    for nodes in matrices:
        batch = Batch(nodes.flatten().long(), next(matrices).flatten().long().to(device), [], [])
        sources = len(nodes)
        for _ in range(LAYERS):
            indptr, indices = (next(matrices).flatten().long() for _ in range(2))
            count = len(indptr) - 1
            if sparse:
                edges = torch.sparse_csr_tensor(indptr, indices, torch.ones(len(indices)), (count, sources))
            else:
                edges = torch.stack([indices, torch.repeat_interleave(indptr.diff())])
            batch.edges.append(edges.to(device))
            batch.destinations.append(count)
            sources = count
        batches.append(batch)
    return features, batches


def fetch_ahead(features: Tensor, order: list[Batch], device: torch.device) -> Iterator[Tensor]:
    cuda = device.type == "cuda"
    side = torch.cuda.Stream() if cuda else None
    buffer_rows = max(len(batch.nodes) for batch in order)
    buffers = [torch.empty(buffer_rows, features.shape[1], pin_memory=cuda) for _ in range(AHEAD)]

    def fetch(step: int) -> Tensor:
        rows = buffers[step % AHEAD][: len(order[step].nodes)]
        torch.index_select(features, 0, order[step].nodes, out=rows)
        with torch.cuda.stream(side) if cuda else contextlib.nullcontext():
            copy = rows.to(device, non_blocking=True, copy=True)
            if cuda:
                torch.cuda.current_stream().synchronize()
        return copy

    with ThreadPoolExecutor(AHEAD) as pool:
        pending = deque(pool.submit(fetch, step) for step in range(min(AHEAD, len(order))))
        for step in range(len(order)):
            x = pending.popleft().result()
            if step + AHEAD < len(order):
                pending.append(pool.submit(fetch, step + AHEAD))
            if cuda:
                x.record_stream(torch.cuda.current_stream())
            yield x


def median_seconds(epoch: Callable[[], float]) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        epoch()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_baseline(file: Path, settings: dict[str, Any], sparse: bool, device: torch.device) -> dict[str, float]:
    features, batches = read_batches(file, sparse, device)
    order = [batches[step % len(batches)] for step in range(settings["steps"])]
    model = Sage(features.shape[1], settings["hidden"], settings["classes"]).to(device)
    adam = torch.optim.Adam(model.parameters(), fused=True)

    def train(inputs: Iterator[Tensor]) -> float:
        for batch, x in zip(order, inputs, strict=True):
            adam.zero_grad()
            loss = nn.functional.cross_entropy(model(x, batch), batch.labels)
            loss.backward()
            adam.step()
        return loss.item()  # Waits for the device.

    resident = [features[batch.nodes].to(device) for batch in batches]
    return {
        "loaded": median_seconds(lambda: train(fetch_ahead(features, order, device))),
        "resident": median_seconds(lambda: train(resident[step % len(batches)] for step in range(len(order)))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", type=Path, help="the batch file that GpuBenchmark wrote")
    parser.add_argument("figures", type=Path, help="its JSON lines")
    parser.add_argument("--device", type=torch.device, default="cuda")
    args = parser.parse_args()

    torch.set_float32_matmul_precision("high")
    figures = [json.loads(line) for line in args.figures.read_text().splitlines()]
    resident = next(line for line in figures if line["measure"] == "resident" and line["sampling"] == "UNIFORM")
    gather = next(line for line in figures if line["measure"] == "gather" and line["default"])
    epochs = {
        line["mode"]: line
        for line in figures
        if line["measure"] == "epoch" and line["sampling"] == "UNIFORM" and line["overlap"] and not line["cached_rows"]
    }
    ours = epochs["pinned-pinned-cuda"]
    runs = [time_baseline(args.batches, resident, sparse, args.device) for sparse in (False, True)]
    baseline = min(run["loaded"] for run in runs)
    summary = {
        "device": resident["device"],
        "baseline_device": str(args.device),
        "epoch_s": ours["epoch_s"],
        "baseline_epoch_s": baseline,
        "baseline_resident_epoch_s": min(run["resident"] for run in runs),
        "epoch_over_baseline": ours["epoch_s"] / baseline,
        "resident_over_baseline": resident["epoch_s"] / min(run["resident"] for run in runs),
        "share_lost_to_loading": epochs["cuda-cuda-cuda"]["share_lost_to_loading"],
        "over_compute_or_transfer": {
            mode: line["over_compute_or_transfer"] for mode, line in epochs.items() if "pinned" in mode
        },
        "gather_over_copy": gather["gather_gb_per_s"] / gather["copy_gb_per_s"],
    }
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
