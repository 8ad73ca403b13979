"""Layer-wise inference in PyG, by sparse products over a few thousand destinations at a time.

That is GraphFlux's method. A loader would project each node many times, and one whole pass needs over 24 GiB.
Each function does its set-up, such as the sparse matrices, and returns the work to time.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import GATConv, GCNConv, SAGEConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, softmax, spmm

from train_pyg import FANOUT, HIDDEN

ROWS, HEADS = 4096, 8
Work = Callable[[], object]


def parts(edges: Tensor, shape: tuple[int, int], weights: Tensor | None = None) -> Iterator[Tensor]:
    """The sparse matrix of edges that are sorted by destination, cut into runs of rows."""
    starts = torch.searchsorted(edges[1], torch.arange(shape[0] + 1))
    for first in range(0, shape[0], ROWS):
        own = starts[first : first + ROWS + 1]
        columns = edges[0, own[0] : own[-1]]
        values = torch.ones(len(columns)) if weights is None else weights[own[0] : own[-1]]
        yield torch.sparse_csr_tensor(own - own[0], columns, values, (len(own) - 1, shape[1]))


def widths(data: Data, classes: int) -> list[tuple[int, int]]:
    return list(pairwise([data.num_features, *[HIDDEN] * (len(FANOUT) - 1), classes]))


def sage(data: Data | HeteroData, classes: int) -> Work:
    typed = data.to_heterogeneous(node_type_names=["node"]) if isinstance(data, Data) else data
    inputs = typed.x_dict
    cut = {
        kind: list(parts(edges.long(), (len(inputs[kind[2]]), len(inputs[kind[0]]))))
        for kind, edges in typed.edge_index_dict.items()
    }
    sizes = [next(iter(inputs.values())).size(1), *[HIDDEN] * (len(FANOUT) - 1)]
    layers = [{kind: SAGEConv(size, HIDDEN, project=True) for kind in cut} for size in sizes]
    output = torch.nn.Linear(HIDDEN, classes)

    def layer(convs: dict[tuple[str, str, str], SAGEConv], x: dict[str, Tensor], node_type: str) -> Tensor:
        arriving = {kind: conv for kind, conv in convs.items() if kind[2] == node_type}
        messages = {kind: conv.lin(x[kind[0]]).relu_() for kind, conv in arriving.items()}
        out, own_map = torch.empty(len(x[node_type]), HIDDEN), next(iter(arriving.values())).lin_r
        for index, (own, rows) in enumerate(zip(x[node_type].split(ROWS), out.split(ROWS), strict=True)):
            total = own_map(own)
            for kind, conv in arriving.items():
                total += conv.lin_l(spmm(cut[kind][index], messages[kind], "mean"))
            rows.copy_(functional.gelu(total))
        return out

    def work() -> object:
        x = inputs
        for convs in layers:
            x = {node_type: layer(convs, x, node_type) for node_type in x}
        return [output(rows) for rows in x.values()]

    return work


def with_loops(edges: Tensor, weights: Tensor | None, nodes: int) -> list[Tensor]:
    order = edges[1].argsort(stable=True)
    return list(parts(edges[:, order], (nodes, nodes), None if weights is None else weights[order]))


def gcn(data: Data, classes: int) -> Work:
    cut = with_loops(*gcn_norm(data.edge_index, num_nodes=data.num_nodes), data.num_nodes)
    layers = [GCNConv(*size) for size in widths(data, classes)]

    def work() -> object:
        x = data.x
        for conv in layers:
            mapped = conv.lin(x)
            x = torch.empty_like(mapped)
            for part, rows in zip(cut, x.split(ROWS), strict=True):
                rows.copy_(spmm(part, mapped, "sum") + conv.bias)
            x = x if conv is layers[-1] else x.relu_()
        return x

    return work


def attend(conv: GATConv, x: Tensor, cut: list[Tensor]) -> Tensor:
    """`GATConv` as a sparse product for each head, which is spared its copy of a row for every edge."""
    mapped = conv.lin(x).view(len(x), conv.heads, -1)
    sent, received = (torch.einsum("nhc,hc->nh", mapped, vector[0]) for vector in (conv.att_src, conv.att_dst))
    heads, out = mapped.transpose(0, 1).clone(memory_format=torch.contiguous_format), mapped
    for part, own, rows in zip(cut, received.split(ROWS), out.split(ROWS), strict=True):
        starts, sources = part.crow_indices(), part.col_indices()
        scores = sent.index_select(0, sources) + own.repeat_interleave(starts.diff(), dim=0)
        shares = softmax(functional.leaky_relu_(scores, conv.negative_slope), ptr=starts).T.contiguous()
        for head in range(conv.heads):
            rows[:, head] = spmm(torch.sparse_csr_tensor(starts, sources, shares[head], part.shape), heads[head], "sum")
    return out.flatten(1).add_(conv.bias)


def gat(data: Data, classes: int) -> Work:
    cut = with_loops(*add_self_loops(data.edge_index, num_nodes=data.num_nodes), data.num_nodes)
    *hidden, last = widths(data, classes)
    layers = [GATConv(size, out // HEADS, HEADS) for size, out in hidden] + [GATConv(*last)]

    def work() -> object:
        x = data.x
        for conv in layers:
            x = attend(conv, x, cut)
            x = x if conv is layers[-1] else functional.elu_(x)
        return x

    return work


NETWORKS = {"sage": sage, "gcn": gcn, "gat": gat}
