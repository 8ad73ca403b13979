"""Checks PyG's arguments, and turns them into what the JVM takes."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch_geometric.sampler import NumNeighbors

EdgeType = tuple[str, str, str]
Nodes = Tensor | Sequence[int]
Hops: TypeAlias = Sequence[int] | Mapping[EdgeType, Sequence[int]] | NumNeighbors

INT_MAX = 2**31 - 1
COLON = "\N{MODIFIER LETTER COLON}"


def whole(name: str, value: int, least: int, most: int = INT_MAX) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise ValueError(f"{name} is {value!r}; use a whole number from {least} to {most}")
    return operator.index(value)


def choice(name: str, value: object, *allowed: str) -> str:
    value = getattr(value, "value", value)  # PyG also takes its enums.
    if value not in allowed:
        raise ValueError(f"{name} is {value!r}; use one of {list(allowed)}")
    return str(value)


def name_of(kind: str | Sequence[str]) -> str:
    """The JVM's name for a node or edge type. Colons join an edge type's parts, so others get a stand-in."""
    return ":".join(part.replace(":", COLON) for part in ([kind] if isinstance(kind, str) else kind))


def kind_of(name: str) -> Any:
    """PyG's key for the type with that name."""
    parts = tuple(part.replace(COLON, ":") for part in name.split(":"))
    return parts if len(parts) > 1 else parts[0]


def ends_of(name: str) -> list[str]:
    """The names of an edge type's sources and destinations."""
    return name.split(":")[::2] if name else ["", ""]


def hop_numbers(num_neighbors: Hops) -> NumNeighbors:
    if isinstance(num_neighbors, int):
        raise ValueError(f"num_neighbors is {num_neighbors}; give a list with a number for each hop")
    return num_neighbors if isinstance(num_neighbors, NumNeighbors) else NumNeighbors(num_neighbors)


def fanouts(numbers: NumNeighbors, edge_names: list[str]) -> dict[str, list[int]]:
    """The hops of every edge type, by its name."""
    if isinstance(numbers.values, Mapping):
        given = {} if numbers.default is None else dict.fromkeys(edge_names, numbers.default)
        given |= {name_of(kind.to_tuple()): hops for kind, hops in numbers.values.items()}
    else:
        given = dict.fromkeys(edge_names, numbers.values)
    if not given or given.keys() != set(edge_names):
        raise ValueError(f"num_neighbors has the edge types {list(given)}; give each of {edge_names}")
    return {name: [whole("a number in num_neighbors", hop, -1) for hop in hops] for name, hops in given.items()}


def shard_of(shard: bool | tuple[int, int]) -> tuple[int, int]:
    """The rank and the world size."""
    if shard is False:
        return 0, 1
    if shard is not True:
        return whole("the rank in shard", shard[0], 0), whole("the world size in shard", shard[1], 1)
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        raise ValueError("shard is True, but no process group is running; start one, or give (rank, world_size)")
    return torch.distributed.get_rank(), torch.distributed.get_world_size()


def node_count(kind: str, node_counts: dict[str, int]) -> int:
    if kind not in node_counts:
        remedy = "the graph has no types, so give none" if "" in node_counts else f"give one of {list(node_counts)}"
        raise ValueError(f"the node type is {kind or None!r}; {remedy}")
    return node_counts[kind]


def node_vector(what: str, nodes: Nodes, count: int) -> Tensor:
    """Valid node numbers, in the integer type that they have."""
    vector = integers(what, nodes)
    for extreme in map(int, vector.aminmax() if len(vector) else ()):
        if not 0 <= extreme < count:
            raise ValueError(f"{what} has the node {extreme}; use nodes in 0..{count - 1}")
    return vector


def node_pairs(what: str, pairs: Tensor, name: str, node_counts: dict[str, int]) -> Tensor:
    """Valid sources and destinations of the edge type with that name."""
    if not isinstance(pairs, Tensor) or pairs.layout != torch.strided or pairs.dim() != 2 or len(pairs) != 2:
        raise ValueError(f"{what} is {getattr(pairs, 'shape', pairs)}; give a dense tensor of the shape [2, edges]")
    pairs = pairs.as_tensor() if hasattr(pairs, "as_tensor") else pairs  # PyG's EdgeIndex.
    for nodes, kind in zip(pairs, ends_of(name), strict=True):
        node_vector(what, nodes, node_count(kind, node_counts))
    return pairs


def integers(what: str, given: Nodes, length: int | None = None) -> Tensor:
    values = torch.as_tensor(given)
    if values.dim() != 1 or values.dtype == torch.bool or (values.is_floating_point() and len(values)):
        raise ValueError(f"{what} is {values.dtype}{list(values.shape)}; give a vector of integers")
    return values if length is None else rows(what, values, length)


def rows(what: str, values: Tensor, length: int) -> Tensor:
    if len(values) != length:
        raise ValueError(f"{what} has {len(values)} rows; give {length}, one per seed")
    return values
