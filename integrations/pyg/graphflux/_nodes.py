"""The loader whose seeds are nodes."""

from collections.abc import Callable
from typing import Any

import torch
import torch_geometric.loader
from torch import Tensor

from graphflux._arguments import Hops, Nodes, integers, name_of, node_count, node_vector
from graphflux._in_memory import InMemory
from graphflux._loader import Graph, Loader
from graphflux._sample import Fields, store_of

InputNodes = Nodes | str | tuple[str, Nodes | None] | None


def _typed(input_nodes: InputNodes) -> tuple[str, Nodes | None]:
    match input_nodes:
        case str(kind):
            return name_of(kind), None
        case (str(kind), nodes):
            return name_of(kind), nodes  # type: ignore[return-value]
    return "", input_nodes


class NeighborLoader(Loader, torch_geometric.loader.NeighborLoader):  # type: ignore[misc]
    """Yields what PyG's loader of this name yields, from a `Data`, a `HeteroData` or a data set folder.

    `Loader` lists the arguments that PyG does not have.
    """

    def __init__(
        self,
        data: Graph,
        num_neighbors: Hops,
        input_nodes: InputNodes = None,
        input_time: Nodes | None = None,
        replace: bool = False,
        subgraph_type: str = "directional",
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> None:
        if input_time is not None and time_attr is None:
            raise ValueError("input_time is set without time_attr; name the graph's time attribute")
        self.input_nodes, self.input_time = input_nodes, input_time
        sampling = replace, subgraph_type, disjoint, temporal_strategy, time_attr, weight_attr
        Loader.__init__(self, data, num_neighbors, *sampling, transform, **options)
        self.node_sampler = self._sampling

    def _given(self) -> list[object]:
        return [_typed(self.input_nodes)[1], self.input_time]

    def _seeds(self, split: str | None) -> Fields:
        if split is not None and self.input_nodes is not None:
            raise ValueError("both split and input_nodes are set; use one")
        kind, given = _typed(self.input_nodes if split is None else self.data.split(split))
        count = node_count(kind, self._source.node_counts)
        nodes = torch.arange(count) if given is None else torch.as_tensor(given, device="cpu")
        if nodes.dtype == torch.bool:
            if nodes.shape != (count,):
                raise ValueError(f"the mask input_nodes has shape {list(nodes.shape)}; use [{count}]")
            nodes = nodes.nonzero().view(-1)
            self._input_id = nodes if self._input_id is None else self._input_id
            self.input_nodes = (kind, nodes) if kind else nodes  # As in PyG, a mask is read once.
        columns = {"seeds": node_vector("input_nodes", nodes, count).int()}
        if self.input_time is not None:
            columns["timestamp"] = integers("input_time", self.input_time, len(nodes)).long()
        elif isinstance(self._source, InMemory) and (name := self._options["timeAttribute"]):
            if ("NODE", kind, name) not in self._source.times(self.data):
                raise ValueError(f"the seeds have no attribute {name!r} to take their times from; give input_time")
        return {"inputType": kind, "columns": columns}

    def _describe_seeds(self, batch: Any, seeds: dict[str, Tensor], input_id: Tensor) -> None:
        store = store_of(batch, self._options["inputType"])
        store.input_id, store.seed_time, store.batch_size = input_id, seeds.get("seed_time"), len(input_id)
