"""GraphFlux's relational GraphSAGE, its link decoder and its pooling, written with PyG."""

from dataclasses import dataclass
from functools import cached_property

import torch
from folder import Folder, Relation
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import SAGEConv, global_add_pool, global_mean_pool
from torch_geometric.utils import scatter, to_torch_csr_tensor

Rows = dict[str, Tensor]
EMBEDDING, EDGE_WIDTH = 64, 32


@dataclass
class Block:
    """One layer's edges, as rows of its sources. The destinations lead the sources."""

    edges: dict[Relation, Tensor]
    edge_features: dict[Relation, Tensor]
    sources: dict[str, int]
    destinations: dict[str, int]

    @cached_property
    def matrices(self) -> dict[Relation, Tensor]:
        return {
            r: to_torch_csr_tensor(edges.flip(0), size=(self.destinations[r[2]], self.sources[r[0]]))
            for r, edges in self.edges.items()
        }


def he(layer: nn.Module, terms: int = 1) -> nn.Module:
    """He's uniform weights, for a map that is one of `terms` in a sum."""
    for name, values in layer.named_parameters():
        bound = 0 if name.endswith("bias") else (6 / (terms * values.size(1))) ** 0.5
        nn.init.uniform_(values, -bound, bound)
    return layer


class EdgeTerm(nn.Module):
    def __init__(self, width: int, edge_width: int, hidden: int, terms: int) -> None:
        super().__init__()
        self.source = he(nn.Linear(width, EDGE_WIDTH, bias=False), 2)
        self.edge = he(nn.Linear(edge_width, EDGE_WIDTH), 2)
        self.weights = he(nn.Linear(EDGE_WIDTH, hidden, bias=False), terms)

    def forward(self, sources: Tensor, edges: Tensor, features: Tensor, count: int) -> Tensor:
        messages = functional.gelu(self.source(sources).index_select(0, edges[0]) + self.edge(features))
        return self.weights(scatter(messages, edges[1], dim_size=count, reduce="mean"))


class Layer(nn.Module):
    def __init__(self, folder: Folder, widths: dict[str, int], hidden: int) -> None:
        super().__init__()
        self.relations, self.featured = list(folder.edges), list(folder.edge_features)
        terms = {kind: 1 + sum(r[2] == kind for r in self.relations + self.featured) for kind in widths}
        if not folder.features:
            terms = dict.fromkeys(widths, 1)
        self.projections = nn.ModuleList(he(nn.Linear(widths[r[0]], widths[r[0]])) for r in self.relations)
        self.means = nn.ModuleList(
            he(SAGEConv(widths[r[0]], hidden, root_weight=False, bias=False), terms[r[2]]) for r in self.relations
        )
        self.edge_terms = nn.ModuleList(
            EdgeTerm(widths[r[0]], table.shape[1], hidden, terms[r[2]]) for r, table in folder.edge_features.items()
        )
        self.selves = nn.ModuleDict({kind: he(nn.Linear(widths[kind], hidden), terms[kind]) for kind in widths})

    def forward(self, rows: Rows, block: Block) -> Rows:
        out = {kind: own(rows[kind][: block.destinations[kind]]) for kind, own in self.selves.items()}
        for r, project, mean in zip(self.relations, self.projections, self.means, strict=True):
            if block.edges[r].numel():
                out[r[2]] = out[r[2]] + mean((functional.gelu(project(rows[r[0]])), None), block.matrices[r])
        for r, term in zip(self.featured, self.edge_terms, strict=True):
            out[r[2]] = out[r[2]] + term(rows[r[0]], block.edges[r], block.edge_features[r], block.destinations[r[2]])
        return {kind: functional.gelu(x) for kind, x in out.items()}


class Sage(nn.Module):
    def __init__(self, folder: Folder, layers: int, hidden: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.features = {kind: torch.from_numpy(table) for kind, table in folder.features.items()}
        bare = {kind: count for kind, count in folder.counts.items() if kind not in folder.features}
        self.tables = nn.ModuleDict({kind: nn.Embedding(count, EMBEDDING, sparse=True) for kind, count in bare.items()})
        for table in self.tables.values():
            nn.init.uniform_(table.weight, -0.1, 0.1)
        widths = {kind: EMBEDDING if kind in bare else folder.features[kind].shape[1] for kind in folder.counts}
        inputs = [widths] + [dict.fromkeys(widths, hidden)] * (layers - 1)
        self.layers = nn.ModuleList(Layer(folder, sizes, hidden) for sizes in inputs)
        self.outputs = nn.ModuleDict({kind: nn.Linear(hidden, outputs) for kind in widths})
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Rows, blocks: list[Block]) -> Rows:
        rows = {k: self.tables[k](ids) if k in self.tables else self.features[k][ids] for k, ids in nodes.items()}
        for layer, block in zip(self.layers, blocks, strict=True):
            rows = {kind: self.dropout(x) for kind, x in layer(rows, block).items()}
        return {kind: output(rows[kind]) for kind, output in self.outputs.items()}


class Perceptron(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.product, self.score = nn.Linear(width, width), nn.Linear(width, 1)
        self.source, self.target = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        return self.score(functional.gelu(self.product(u * v) + self.source(u) + self.target(v)))


class Dot(nn.Module):
    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        return (u * v).sum(1, keepdim=True)


class Pooling(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.means, self.sums = nn.Linear(width, outputs), nn.Linear(width, outputs, bias=False)

    def forward(self, rows: Tensor, graphs: Tensor, count: int) -> Tensor:
        return self.means(global_mean_pool(rows, graphs, count)) + self.sums(global_add_pool(rows, graphs, count) / 32)
