"""Seeded random graphs in memory, with loops, parallel edges, lone nodes, and attributes of many kinds."""

import torch
from torch_geometric.data import Data, HeteroData

TIMES = 12
LINK_TYPES = [("user", "rates", "item"), ("user", "follows", "user"), ("item", "rated_by", "user")]


def number(least: int, most: int) -> int:
    return int(torch.randint(least, most + 1, ()))


def node_attributes(count: int, times: str | None) -> dict[str, object]:
    return {
        "x": torch.randn(count, 3, dtype=torch.float64),
        "y": torch.randint(4, (count, 1), dtype=torch.uint8),
        "mask": torch.rand(count) < 0.5,
        "image": torch.randn(count, 3, 2).transpose(1, 2),
        "half": torch.randn(count, 2).bfloat16(),
        "array": torch.randn(count, 2).numpy(),
        **({"time": torch.randint(TIMES, (count,))} if times == "time" else {}),
    }


def random_pairs(sources: int, destinations: int, count: int) -> torch.Tensor:
    return torch.stack([torch.randint(sources, (count,)), torch.randint(destinations, (count,))])


def edge_attributes(sources: int, destinations: int, count: int, times: str | None) -> dict[str, object]:
    return {
        "edge_index": random_pairs(sources, destinations, count),
        "edge_attr": torch.randn(count, 2, 2),
        "edge_flag": torch.rand(count) < 0.5,
        **({"edge_time": torch.randint(TIMES, (count,))} if times == "edge_time" else {}),
    }


def random_graph(seed: int, typed: bool, times: str | None = None) -> Data | HeteroData:
    """It seeds torch. `times` is the name of the time attribute: "time" on the nodes, or "edge_time"."""
    torch.manual_seed(seed)
    if not typed:
        nodes = number(8, 25)
        edges = edge_attributes(nodes, nodes, number(30, 60), times)
        return Data(**node_attributes(nodes, times), **edges, title="random", scale=torch.ones(3))
    data = HeteroData()
    data.title = "random"
    for kind in ("user", "item"):
        data[kind].update(node_attributes(number(8, 25), times))
    data["tag"].num_nodes = 5
    if times == "time":
        data["tag"].time = torch.randint(TIMES, (5,))
    for kind in [*LINK_TYPES, ("tag", "marks", "item")]:
        data[kind].update(edge_attributes(*(data[end].num_nodes for end in kind[::2]), number(26, 40), times))
    return data
