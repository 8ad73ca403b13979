"""Test scores that need no training: the commonest class or label, the mean, common neighbours or popularity."""

import json
import sys
from pathlib import Path

import numpy as np
from folder import Folder
from scores import Scores, binary, errors, retrieval, roc_auc, tested


def common_neighbours(folder: Folder) -> float:
    """Edges count in both directions and within the link's type; with times, only those before the link's."""
    scores, labels = [], []
    for relation, links in folder.split("test").items():
        sources, targets = folder.edges[relation]
        times = folder.attributes.get("timestamp", np.zeros_like(sources))
        met: list[dict[int, int]] = [{} for _ in range(folder.counts[relation[0]])]
        for edge in np.argsort(-times):
            met[sources[edge]][targets[edge]] = met[targets[edge]][sources[edge]] = times[edge]
        for (u, v), now in zip(links["seeds"], links.get("timestamp", np.ones(len(links["seeds"]))), strict=True):
            scores.append(sum(max(met[u][w], met[v][w]) < now for w in met[u].keys() & met[v].keys()))
        labels.extend(links["labels"].flat)
    return roc_auc(np.array(scores), np.array(labels))


def popularity(folder: Folder) -> Scores:
    """Ranks destinations by their number of edges, for a graph that does not hold the held-out links."""
    (relation,) = folder.split("test")
    degrees = np.bincount(folder.edges[relation][1], minlength=folder.counts[relation[2]])
    return retrieval(folder, "test", np.ones((folder.counts[relation[0]], 1)), degrees[:, None])


def baseline(folder: Folder) -> Scores:
    if folder.is_link and not folder.is_regression:
        return {"auc": common_neighbours(folder)}
    (train,), (test,) = folder.split("train").values(), folder.split("test").values()
    labels = test["labels"]
    if folder.task.get("multilabel"):
        return {"accuracy": float(2 * labels.sum(0).max() / (len(labels) + labels.sum()))}
    labels = labels.ravel()
    if folder.is_regression:
        return errors(np.full(len(labels), train["labels"].mean()), labels)
    scores = {"accuracy": float(np.bincount(labels).max() / len(labels))}
    return scores | binary(np.zeros(len(labels)), labels) if labels.max() == 1 else scores


if __name__ == "__main__":
    for root in sys.argv[1:]:
        print(json.dumps({"dataset": Path(root).name} | tested(baseline(Folder(Path(root))))))
