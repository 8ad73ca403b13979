"""Trains GraphFlux's GraphSAGE with PyG. The flags and the last line are `train`'s."""

import argparse
import json
import time
from pathlib import Path
from statistics import median

import torch
from folder import Folder
from sage_tasks import Clusters, Graphs, Links, Nodes, Saint, Shadow, Task
from scores import ERRORS, Scores, tested

MODES = {"sample_neighbor": Nodes, "shadow": Shadow, "cluster": Clusters, "saint": Saint}
NUMBERS = {
    "epochs": 30,
    "early-stopping-patience": 25,
    "num-hidden": 256,
    "layers": 0,
    "lr": 0.001,
    "dropout": 0.5,
    "batch-size": 1024,
    "negatives": 1,
    "parts": 8,
    "parts-per-batch": 1,
    "walk-length": 2,
    "seed": 0,
    "threads": 2,
}


def parse(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    for flag, default in NUMBERS.items():
        parser.add_argument(f"--{flag}", type=type(default), default=default)
    parser.add_argument("--fanout", type=lambda text: [int(k) for k in text.split(",")], default="10,10,10")
    parser.add_argument("--sample-mode", choices=MODES, default="sample_neighbor")
    parser.add_argument("--metric", choices=["accuracy", "roc_auc", "pr_auc", "rmse", "mae", "recall@10", "ndcg@10"])
    parser.add_argument("--class-weights", choices=["balanced"])
    parser.add_argument("--edge-feature", choices=["feat", "none"], default="feat")
    parser.add_argument("--decoder", choices=["dot"])
    return parser.parse_args(words)


def merit(task: Task, metric: str | None) -> float:
    """The validation score, made so that higher is better. Without a metric, it is the task's first."""
    with torch.no_grad():
        scores = task.eval().scores("validation")
    name = metric.replace("roc_", "").replace("@", "_at_") if metric else next(iter(scores))
    return -scores[name] if name in ERRORS else scores[name]


def train(args: argparse.Namespace) -> Scores:
    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    folder = Folder(args.dataset)
    if args.edge_feature == "none":
        folder.edge_features.clear()
    task = (Links if folder.is_link else Graphs if folder.is_graph_level else MODES[args.sample_mode])(folder, args)
    optimizers = [torch.optim.Adam([p for name, p in task.named_parameters() if "tables" not in name], args.lr)]
    optimizers += [torch.optim.SparseAdam(table.parameters(), args.lr) for table in task.sage.tables.values()]
    seconds, best, best_epoch, weights = [], -float("inf"), 0, {}
    for epoch in range(1, args.epochs + 1):
        start = time.perf_counter()
        for batch in task.train().batches("train"):
            task.loss(*batch).backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
        seconds.append(time.perf_counter() - start)
        if (score := merit(task, args.metric)) > best:
            best, best_epoch = score, epoch
            weights = {name: values.clone() for name, values in task.state_dict().items()}
        elif epoch - best_epoch >= args.early_stopping_patience:
            break
    task.load_state_dict(weights)
    with torch.no_grad():
        scores = tested(task.scores("test"))
    return {"best_epoch": best_epoch, "best_val_metric": abs(best), **scores, "epoch_s": median(seconds)}


if __name__ == "__main__":
    print(json.dumps(train(parse())))
