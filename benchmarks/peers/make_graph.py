"""Writes a seeded graph shaped like ogbn-products in GraphBolt's OnDiskDataset layout.

The model is a degree-corrected block model: small dense communities, each within one class.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import yaml

NODES, EDGES = 2_449_029, 123_718_280
TRAIN, VALIDATION = 196_615, 39_323
CLASSES, FEATURES = 47, 100
LINK_TRAIN, LINK_HELD_OUT, LINK_NEGATIVES = 2_000_000, 10_000, 100

# Fitted to the input nodes per batch that are published for ogbn-products.
COMMUNITY_SIZE = 10_000
NODE_SIGMA, COMMUNITY_SIGMA = 1.7, 0.3  # log-normal spread of the degrees
IN_COMMUNITY, IN_CLASS = 0.95, 0.03  # shares of the edges; the rest go anywhere
OVERSAMPLE = 1.55  # drawn edges per kept edge, since duplicates are dropped
SIGNAL = 0.15  # class signal per feature against unit noise: weak alone, clear with neighbours

Rng = np.random.Generator
Entry = dict[str, Any]


def distinct(keys: np.ndarray) -> np.ndarray:
    keys.sort()
    return keys[np.concatenate(([True], keys[1:] != keys[:-1]))]


def draw_graph(rng: Rng, nodes: int, pairs: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns up to `pairs` distinct undirected edges, shape (2, pairs), and each node's class."""
    groups = max(CLASSES, nodes // COMMUNITY_SIZE)
    community = np.sort(rng.integers(groups, size=nodes))
    label = community * CLASSES // groups
    weight = rng.lognormal(0, NODE_SIGMA, nodes) * rng.lognormal(0, COMMUNITY_SIGMA, groups)[community]
    draws = np.ceil(weight * (pairs * OVERSAMPLE / weight.sum())).astype(np.int64)
    # A node owns one stub per draw, so a uniform stub is an endpoint in proportion to its weight.
    ids = rng.permutation(nodes).astype(np.int32)
    stubs, starts = np.repeat(ids, draws), np.concatenate(([0], draws.cumsum()))
    by_community = starts[np.searchsorted(community, np.arange(groups + 1))]
    by_class = starts[np.searchsorted(label, np.arange(CLASSES + 1))]
    keys = np.empty(len(stubs), np.int64)
    for group in range(groups):
        low, high = by_community[group : group + 2]
        kind = group * CLASSES // groups
        reach = rng.random(high - low)
        other = rng.integers(low, high, high - low)
        far = reach >= IN_COMMUNITY
        other[far] = rng.integers(by_class[kind], by_class[kind + 1], far.sum())
        far = reach >= IN_COMMUNITY + IN_CLASS
        other[far] = rng.integers(len(stubs), size=far.sum())
        a, b = stubs[low:high], stubs[other]
        keys[low:high] = np.where(a == b, -1, np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b))
    keys = distinct(keys)
    keys = keys[keys >= 0]
    keys = keys[rng.random(len(keys), np.float32) < pairs / len(keys)]
    labels = np.empty(nodes, np.int64)
    labels[ids] = label
    return np.stack(((keys >> 32).astype(np.int32), keys.astype(np.int32))), labels


def symmetric(pairs: np.ndarray) -> np.ndarray:
    return np.concatenate((pairs, pairs[::-1]), axis=1)


def draw_features(rng: Rng, labels: np.ndarray) -> np.ndarray:
    centres = SIGNAL * rng.standard_normal((CLASSES, FEATURES), np.float32)
    return rng.standard_normal((len(labels), FEATURES), np.float32) + centres[labels]


def save(out: Path, path: str, array: np.ndarray, **fields: Any) -> Entry:
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    np.save(out / path, np.ascontiguousarray(array))
    return {**fields, "format": "numpy", "path": path}


def item_set(out: Path, name: str, kind: Entry, **columns: np.ndarray) -> list[Entry]:
    data = [save(out, f"sets/{name}_{key}.npy", column, name=key) for key, column in columns.items()]
    return [{**kind, "data": data}]


def node_task(out: Path, rng: Rng, labels: np.ndarray, degree: np.ndarray, scale: float, kind: Entry) -> Entry:
    """Well-connected nodes are likelier to train, as the best sellers do in ogbn-products."""
    order = np.argsort(rng.exponential(size=len(labels)) / (degree + 1), kind="stable").astype(np.int32)
    parts = np.split(order, np.cumsum([round(TRAIN * scale), round(VALIDATION * scale)]))
    task: Entry = {"name": "node_classification", "num_classes": CLASSES}
    for name, part in zip(("train", "validation", "test"), map(np.sort, parts)):
        task[f"{name}_set"] = item_set(out, f"node_{name}", kind, seeds=part, labels=labels[part])
    return task


def link_task(out: Path, rng: Rng, train: np.ndarray, held_out: np.ndarray, nodes: int) -> Entry:
    """Held-out edges are absent from the graph; `indexes` ties each to its random negatives."""
    task: Entry = {"name": "link_prediction", "train_set": item_set(out, "link_train", {}, seeds=train.T)}
    for name, positive in zip(("validation", "test"), np.array_split(held_out.T, 2)):
        index = np.arange(len(positive))
        owner = np.repeat(index, LINK_NEGATIVES)
        negative = np.stack((positive[owner, 0], rng.integers(nodes, size=len(owner), dtype=np.int32)), axis=1)
        labels = np.repeat(np.float32([1, 0]), [len(positive), len(negative)])
        seeds, indexes = np.concatenate((positive, negative)), np.concatenate((index, owner))
        task[f"{name}_set"] = item_set(out, f"link_{name}", {}, seeds=seeds, labels=labels, indexes=indexes)
    return task


def homogeneous(out: Path, rng: Rng, scale: float) -> Entry:
    nodes, held, train = round(NODES * scale), round(2 * LINK_HELD_OUT * scale), round(LINK_TRAIN * scale)
    pairs, labels = draw_graph(rng, nodes, round(EDGES * scale / 2) + held)
    chosen = rng.choice(pairs.shape[1], held + train, replace=False)
    links = pairs[:, chosen]
    flip = rng.random(len(chosen)) < 0.5
    links[:, flip] = links[::-1, flip]
    edges = symmetric(np.delete(pairs, chosen[:held], axis=1))
    return {
        "graph": {"nodes": [{"num": nodes}], "edges": [save(out, "edges/edges.npy", edges)]},
        "feature_data": [save(out, "data/feat.npy", draw_features(rng, labels), domain="node", name="feat")],
        "tasks": [
            node_task(out, rng, labels, np.bincount(edges[1], minlength=nodes), scale, {}),
            link_task(out, rng, links[:, held:], links[:, :held], nodes),
        ],
    }


def heterogeneous(out: Path, rng: Rng, scale: float) -> Entry:
    """Cuts the same graph into items (the first 60% of the ids) and users; user-user edges go."""
    nodes = round(NODES * scale)
    pairs, labels = draw_graph(rng, nodes, round(EDGES * scale / 2))
    items, features = nodes * 3 // 5, draw_features(rng, labels)
    bought = pairs[:, (pairs[0] < items) & (pairs[1] >= items)] - np.int32([[0], [items]])
    similar = symmetric(pairs[:, pairs[1] < items])
    edges = {"item:bought_by:user": bought, "item:similar:item": similar, "user:buys:item": bought[::-1]}
    rows = {"item": features[:items], "user": features[items:]}
    degree = np.bincount(similar[1], minlength=items)
    return {
        "graph": {
            "nodes": [{"type": kind, "num": len(x)} for kind, x in rows.items()],
            "edges": [save(out, f"edges/{kind.split(':')[1]}.npy", e, type=kind) for kind, e in edges.items()],
        },
        "feature_data": [
            save(out, f"data/{kind}_feat.npy", x, domain="node", type=kind, name="feat") for kind, x in rows.items()
        ],
        "tasks": [node_task(out, rng, labels[:items], degree, scale, {"type": "item"})],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the ogbn-products size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hetero", action="store_true", help="two node types and three edge types")
    parser.add_argument("--float16", action="store_true", help="store the features in half the bytes")
    args = parser.parse_args()
    if args.scale < 0.001:
        parser.error(f"--scale is {args.scale}; use 0.001 or more")
    build = heterogeneous if args.hetero else homogeneous
    name = f"products{'-hetero' * args.hetero}-{args.scale:g}"
    metadata = {"dataset_name": name, **build(args.out, np.random.default_rng(args.seed), args.scale)}
    for feature in metadata["feature_data"] if args.float16 else []:
        np.save(args.out / feature["path"], np.load(args.out / feature["path"]).astype(np.float16))
    (args.out / "metadata.yaml").write_text(yaml.safe_dump(metadata, sort_keys=False))


if __name__ == "__main__":
    main()
