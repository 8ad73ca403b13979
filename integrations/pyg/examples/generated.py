"""Graphs in which neighbours tell more than a node's own noisy features."""

import torch
from torch import Tensor
from torch_geometric.data import Data, HeteroData
from torch_geometric.utils import coalesce, to_undirected

GROUPS = 8


def _links(sources: int, destinations: int, count: int, alike: float) -> Tensor:
    """A node's group is its number modulo `GROUPS`, and the share `alike` of the links stay within one."""
    source, destination = torch.randint(sources, (count,)), torch.randint(destinations, (count,))
    within = destination - destination % GROUPS + source % GROUPS
    return coalesce(torch.stack([source, torch.where(torch.rand(count) < alike, within, destination)]))


def _features(count: int) -> Tensor:
    return torch.eye(GROUPS, 16)[torch.arange(count) % GROUPS] + 0.7 * torch.randn(count, 16)


def papers(count: int = 12_000) -> Data:
    edges, nodes = to_undirected(_links(count, count, 5 * count, 0.5)), torch.arange(count)
    return Data(_features(count), edges, y=nodes % GROUPS, train_mask=nodes < count / 3, test_mask=nodes >= count / 3)


def shop(users: int = 2400, items: int = 800) -> HeteroData:
    data = HeteroData(user={"x": _features(users)}, item={"x": _features(items)})
    data["user", "buys", "item"].edge_index = _links(users, items, 10 * users, 0.8)
    data["item", "rev_buys", "user"].edge_index = data["buys"].edge_index.flip(0)
    return data
