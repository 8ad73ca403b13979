"""The metrics of docs/training.md in NumPy, under the names that `train --json` gives them after "test_"."""

import numpy as np
from folder import Folder

Scores = dict[str, float]
ERRORS = ("rmse", "mae")


def tested(scores: Scores) -> Scores:
    return {f"test_{name}": value for name, value in scores.items()}


def roc_auc(scores: np.ndarray, labels: np.ndarray) -> float:
    negatives, positives = np.sort(scores[labels == 0]), scores[labels == 1]
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / 2 / len(negatives))


def average_precision(scores: np.ndarray, labels: np.ndarray) -> float:
    everyone, positives = np.sort(-scores), np.sort(-scores[labels == 1])
    return float(
        np.mean(np.searchsorted(positives, positives, "right") / np.searchsorted(everyone, positives, "right"))
    )


def binary(scores: np.ndarray, labels: np.ndarray) -> Scores:
    """A higher score speaks for class 1. PR-AUC is that of the rarer class."""
    rarer = (scores, labels) if labels.mean() <= 0.5 else (-scores, 1 - labels)
    return {"auc": roc_auc(scores, labels), "pr_auc": average_precision(*rarer)}


def errors(predictions: np.ndarray, labels: np.ndarray) -> Scores:
    misses = predictions.astype(np.float64) - labels
    return {"rmse": float(np.sqrt(np.mean(misses**2))), "mae": float(np.mean(np.abs(misses)))}


def retrieval(folder: Folder, split: str, sources: np.ndarray, destinations: np.ndarray, k: int = 10) -> Scores:
    """Each source of the set ranks, by the rows' dot product, all that it has no other known link to."""
    (relation,) = folder.split(split)
    wanted = folder.links(split, relation)
    known = np.concatenate(
        [folder.edges[relation].T, *(folder.links(s, relation) for s in ("train", "validation", "test"))]
    )
    if relation[0] == relation[2]:
        known = np.concatenate([known, known[:, ::-1], wanted[:, [0, 0]]])
    asked, rows = np.unique(wanted[:, 0], return_inverse=True)
    relevant = np.zeros((len(asked), len(destinations)), bool)
    relevant[rows, wanted[:, 1]] = True
    known = known[np.isin(known[:, 0], asked)]
    left_out = np.zeros_like(relevant)
    left_out[np.searchsorted(asked, known[:, 0]), known[:, 1]] = True
    logits = np.where(left_out & ~relevant, -np.inf, sources[asked] @ destinations.T)
    hits = np.take_along_axis(relevant, np.argsort(-logits, kind="stable")[:, :k], 1)
    gains, counts = 1 / np.log2(np.arange(k) + 2), relevant.sum(1)
    return {
        f"recall_at_{k}": float(np.mean(hits.sum(1) / counts)),
        f"ndcg_at_{k}": float(np.mean(hits @ gains / gains.cumsum()[np.minimum(counts, k) - 1])),
    }
