"""Compares our batches with those of PyG's own loaders, wherever sampling leaves no choice."""

from typing import Any

import numpy as np
import torch
import torch_geometric.loader
from torch_geometric.data import Data, HeteroData

import graphflux

PER_EDGE = {"e_id", "edge_index", "edge_attr", "edge_weight", "edge_time", "edge_flag"}
PER_NODE = {"n_id", "batch", "x", "y", "age", "time", "mask", "image", "half", "array"}
PLACES = {"src_index", "dst_pos_index", "dst_neg_index"}


def identities(store: Any, rows: torch.Tensor | slice = slice(None)) -> list[tuple[int, int]]:
    trees = store["batch"] if "batch" in store else torch.zeros_like(store.n_id)
    return list(zip(trees[rows].flatten().tolist(), store.n_id[rows].flatten().tolist(), strict=True))


def pairs(batch: Data | HeteroData, store: Any, name: str) -> list[Any]:
    ends = [batch[kind] for kind in store._key[::2]] if store._key else [batch, batch]
    return list(zip(*(identities(end, index) for end, index in zip(ends, store[name], strict=True)), strict=True))


def by_hop(counts: list[int] | None, keys: list[Any], rows: list[Any]) -> list[Any]:
    hops = [hop for hop, count in enumerate(counts or [len(rows)]) for _ in range(count)]
    return sorted(zip(hops, keys, rows, strict=True))


def canonical(batch: Data | HeteroData) -> dict[Any, Any]:
    """Every attribute with its type. The order within a hop is nobody's promise, so rows are sorted there."""
    result = {}
    for store in batch.stores:
        for name, value in store.items():
            is_array = isinstance(value, torch.Tensor | np.ndarray)
            rows = value.tolist() if is_array else value
            if name in ("edge_index", "edge_label_index"):
                rows = pairs(batch, store, name)
            if name in PER_NODE:
                counts = store.get("num_sampled_nodes")
                in_order = identities(store)[: store.get("batch_size", counts[0] if counts else 0)]
                rows = in_order, by_hop(counts, identities(store), rows)
            elif name in PER_EDGE:
                rows = by_hop(store.get("num_sampled_edges"), pairs(batch, store, "edge_index"), rows)
            elif name in PLACES:
                rows = identities(store, value)
            result[store._key, name] = type(value), (value.dtype, value.shape) if is_array else None, rows
    return result


def assert_same_batches(ours: Any, theirs: Any) -> None:
    assert len(ours) == len(theirs)
    for batch, expected in zip(ours, theirs, strict=True):
        assert type(batch) is type(expected)
        fields, expected_fields = canonical(batch), canonical(expected)
        assert fields.keys() == expected_fields.keys()
        for key in sorted(fields, key=lambda key: key[1] not in ("n_id", "e_id")):
            assert (key, fields[key]) == (key, expected_fields[key])


def assert_as_pyg(loader: str, data: Data | HeteroData, **arguments: Any) -> None:
    theirs = getattr(torch_geometric.loader, loader)(data, **arguments)
    assert_same_batches(getattr(graphflux, loader)(data, **arguments), theirs)
