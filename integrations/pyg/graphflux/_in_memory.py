"""Batches of a `Data` or `HeteroData`, with each attribute treated as PyG treats it."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.loader.utils import index_select
from torch_geometric.utils import scatter

from graphflux._arguments import integers, name_of, node_pairs
from graphflux._jvm import Jvm
from graphflux._sample import Fields, Sample, store_of
from graphflux._shared import Graph, Host, Key, can_share, table

# A table with more rows than this for each that a pass can read is not worth copying and comparing.
ROWS_PER_READ = 8


def _stores(data: Any) -> Iterator[tuple[str, str, Any]]:
    """Each with its domain and its type's name. A `Data` has one, for both domains."""
    typed = isinstance(data, HeteroData)
    for kind, store in data.node_items() if typed else [("", data.stores[0])]:
        yield "NODE", name_of(kind), store
    for kind, store in data.edge_items() if typed else [((), data.stores[0])]:
        yield "EDGE", name_of(kind), store


def _attributes(domain: str, store: Any) -> dict[str, Any]:
    """Those with a value for each node, or for each edge."""
    is_own = store.is_node_attr if domain == "NODE" else store.is_edge_attr
    return {key: value for key, value in store.items() if key != "edge_index" and is_own(key)}


class InMemory:
    """The edges are taken once. All other attributes are those that the data has when a batch is made."""

    def __init__(self, data: Any, time_attr: str | None, weight_attr: str | None) -> None:
        self._time_attr, self._weight_attr = time_attr, weight_attr
        self.node_counts = {
            name: store.num_nodes if len(store) else 0 for domain, name, store in _stores(data) if domain == "NODE"
        }
        self.edge_names = [name for domain, name, _ in _stores(data) if domain == "EDGE"]
        for name, count in self.node_counts.items():
            if count is None:
                raise ValueError(f"the number of {name or 'the'} nodes is not known; set num_nodes")
            self.node_counts[name] = int(count)
        self._graph: Graph | None = None

    def times(self, data: Any) -> dict[Key, Tensor]:
        found = {}
        for domain, name, store in _stores(data) if self._time_attr else ():
            if self._time_attr in (store if name else _attributes(domain, store)):
                times = integers(f"the attribute {self._time_attr!r}", store[self._time_attr])
                found[domain, name, str(self._time_attr)] = times.long()
        if self._time_attr and not found:
            raise ValueError(f"time_attr is {self._time_attr!r}; name an attribute of the nodes or of the edges")
        return found

    def begin(self, data: Any, reads: float) -> tuple[Jvm, Fields, Callable[[Sample], Any]]:
        """For a pass that reads at most so many rows: its JVM, its options, and what makes its batches."""
        if self._graph is None or not self._graph.host.jvm.running:
            edges = self._edges(data)
            self._graph = Host.running().graph(self.node_counts, edges, self.times(data) | self._weights(data, edges))
        shared, tables = {}, []
        for domain, name, store in _stores(data):
            for key, value in _attributes(domain, store).items():
                worth = can_share(value) and len(value) <= reads * ROWS_PER_READ
                if worth and data.__cat_dim__(key, value, store) == 0:
                    shared[domain, name, key] = value, value._version
                    tables.append(table((domain, name, f"/{key}"), self._graph.host.copy_of(value)))
        narrow = all(store.get("edge_index", torch.empty(0)).dtype == torch.int32 for store in data.edge_stores)
        options = {"source": self._graph.id, "tables": tables, "idType": "INT32" if narrow else "INT64"}
        return self._graph.host.jvm, options, lambda sample: _batch(data, sample, shared)

    def close(self) -> None:
        self._graph = None

    def __getstate__(self) -> Fields:
        return {**self.__dict__, "_graph": None}

    def _edges(self, data: Any) -> dict[str, Tensor]:
        edges = {}
        for name in self.edge_names:
            store = store_of(data, name)
            for key in ("adj_t", "adj"):
                if key in store:
                    raise NotImplementedError(f"{key} is not supported; give the edges as edge_index")
            pairs = store["edge_index"] if "edge_index" in store else torch.empty(2, 0, dtype=torch.int64)
            edges[name] = node_pairs(f"edge_index {name}".strip(), pairs, name, self.node_counts)
        return edges

    def _weights(self, data: Any, edges: dict[str, Tensor]) -> dict[Key, Tensor]:
        """As in PyG, the edges of a type without weights are all alike."""
        key = self._weight_attr
        if key is None:
            return {}
        given = {
            name: _narrow(store_of(data, name)[key], edges[name][1]) for name in edges if key in store_of(data, name)
        }
        if not given:
            raise ValueError(f"weight_attr is {key!r}; name an attribute of the edges")
        return {("EDGE", name, key): given.get(name, torch.ones(1).expand(len(edges[name].T))) for name in edges}


def _narrow(weights: Tensor, destinations: Tensor) -> Tensor:
    """As float32, in which float64's smallest would be 0. Only their ratios among a node's edges count."""
    if weights.dtype != torch.float64 or weights.numel() != len(destinations):
        return weights.float()
    weights, destinations = weights.flatten(), destinations.long()
    greatest = scatter(weights, destinations, reduce="max")[destinations]
    return torch.where(weights > 0, (weights / greatest).clamp(min=torch.finfo(torch.float32).tiny), weights).float()


def _batch(data: Any, sample: Sample, shared: dict[Key, tuple[Tensor, int]]) -> Any:
    batch = copy.copy(data)
    for domain, name, store in _stores(data):
        fields, out = sample.parts[domain][name], store_of(batch, name)
        id_name = "n_id" if domain == "NODE" else "e_id"
        ids = fields.get(id_name)
        for key, value in _attributes(domain, store).items():
            copied = shared.get((domain, name, key))
            if ids is None:
                del out[key]
            elif copied is not None and copied[0] is value and copied[1] == value._version:
                out[key] = fields[f"/{key}"].view(value.dtype).view(len(ids), *value.shape[1:])
            elif isinstance(value, list | tuple):
                out[key] = [value[row] for row in ids.tolist()]
            else:
                index = ids.to(value.device) if isinstance(value, Tensor) else ids
                out[key] = index_select(value, index, data.__cat_dim__(key, value, store))
        if domain == "NODE" and "num_nodes" in store:
            out["num_nodes"] = len(fields["n_id"])
        if domain == "EDGE" and "edge_index" in store:
            out["edge_index"] = fields["edge_index"].to(store["edge_index"].device)
        if ids is not None and id_name not in out:
            out[id_name] = ids
        for key in ("batch", "num_sampled_nodes") if domain == "NODE" else ("num_sampled_edges",):
            if key in fields or not name:
                out[key] = fields.get(key)
    return batch
