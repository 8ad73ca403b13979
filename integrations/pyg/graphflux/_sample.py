"""One batch as the JVM sent it, before it is a `Data`."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor
from torch_geometric.sampler import HeteroSamplerOutput, SamplerOutput

from graphflux._arguments import kind_of, name_of
from graphflux._jvm import Reply

Fields = dict[str, Any]


def store_of(data: Any, name: str) -> Any:
    """Where a `Data` or `HeteroData` has the node or edge type with that name."""
    return data[kind_of(name)] if name else data


class Sample:
    """Fields by the names of node types, by those of edge types, and of the seeds."""

    def __init__(self, reply: Reply) -> None:
        self.parts: dict[str, dict[str, Fields]] = {"NODE": defaultdict(dict), "EDGE": defaultdict(dict)}
        for entries, field in ((reply["arrays"], "tensor"), (reply["counts"], "values")):
            for entry in entries:
                key = entry["key"]
                self.parts[key["domain"]][key["type"]][key["name"]] = entry[field]
        self.nodes, self.edges = self.parts["NODE"], self.parts["EDGE"]
        self.seeds: dict[str, Tensor] = {entry["key"]["name"]: entry["tensor"] for entry in reply["seeds"]}

    def add_reverses(self) -> None:
        """By PyG's own rule, under which the hops are lost, and on a typed graph the edges' ids and attributes."""
        for fields in self.nodes.values():
            del fields["num_sampled_nodes"]
        for fields in self.edges.values():
            del fields["num_sampled_edges"]
        if "" in self.edges:
            row, col = self.edges[""].pop("edge_index")
            out = SamplerOutput(self.nodes[""]["n_id"], row, col, torch.arange(len(row))).to_bidirectional()
            self._keep("", out.row, out.col, out.edge)
            return
        pairs = {kind_of(name): fields.pop("edge_index") for name, fields in self.edges.items()}
        rows, cols = ({kind: index[end] for kind, index in pairs.items()} for end in (0, 1))
        places = {kind: torch.arange(len(row)) for kind, row in rows.items()}
        out = HeteroSamplerOutput({}, rows, cols, places).to_bidirectional()
        for kind in pairs:
            self._keep(name_of(kind), out.row[kind], out.col[kind], out.edge[kind])

    def _keep(self, name: str, row: Tensor, col: Tensor, places: Tensor | None) -> None:
        fields = {} if places is None else {key: value[places] for key, value in self.edges[name].items()}
        self.edges[name] = {**fields, "edge_index": torch.stack([row, col])}
