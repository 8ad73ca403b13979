"""With every neighbour taken, each field of each batch is that of PyG's loader."""

from itertools import product
from typing import Any

import pytest
import torch
import torch_geometric.loader
from torch_geometric import EdgeIndex
from torch_geometric.data import Data, HeteroData
from torch_geometric.sampler import NegativeSampling, NumNeighbors

import graphflux
from graphs import LINK_TYPES, TIMES, number, random_graph, random_pairs
from oracle import assert_as_pyg, assert_same_batches

pytestmark = pytest.mark.usefixtures("one_jvm")

SEEDS = range(8)
typed_or_not = pytest.mark.parametrize("typed", [False, True], ids=["plain", "typed"])
every_way = pytest.mark.parametrize(
    "way",
    [{}, {"disjoint": True}, {"time_attr": "time"}, {"time_attr": "edge_time"}, {"subgraph_type": "bidirectional"}],
    ids=lambda way: "".join(map(str, *way.items() or [()])),
)


def graph_for(seed: int, typed: bool, way: dict[str, Any]) -> Any:
    data = random_graph(seed, typed, way.get("time_attr"))
    if "subgraph_type" in way and not typed:  # PyG keeps any one of the edges between two nodes.
        joined = {frozenset(pair): edge for edge, pair in enumerate(data.edge_index.T.tolist())}
        return data.edge_subgraph(torch.tensor(sorted(joined.values())))
    return data


def hops() -> list[int]:
    return [-1] * number(1, 3)


def ends(data: Any, kind: tuple[str, str, str] | None) -> list[int]:
    return [data[end].num_nodes for end in kind[::2]] if kind else [data.num_nodes] * 2


@typed_or_not
@every_way
def test_node_batches(typed: bool, way: dict[str, Any]) -> None:
    for seed in SEEDS:
        data = graph_for(seed, typed, way)
        store = data["user"] if typed else data
        repeated = torch.randint(4, (7,)) if way.keys() & {"disjoint", "time_attr"} else torch.arange(7)
        nodes = [None, store.mask, torch.randperm(store.num_nodes)[:7], repeated][seed % 4]
        count = store.num_nodes if nodes is None else int(nodes.sum()) if nodes is store.mask else len(nodes)
        needs_times = way.get("time_attr") == "edge_time" or ("time_attr" in way and seed >= 4)
        assert_as_pyg(
            "NeighborLoader",
            data,
            num_neighbors=hops(),
            input_nodes=("user", nodes) if typed else nodes,
            input_time=torch.randint(TIMES, (count,)) if needs_times else None,
            batch_size=number(1, 6),
            drop_last=seed % 3 == 0,
            **way,
        )


@typed_or_not
@every_way
def test_link_batches(typed: bool, way: dict[str, Any]) -> None:
    for seed in SEEDS:
        data = graph_for(seed, typed, way)
        kind = LINK_TYPES[seed % 3] if typed else None
        pairs = random_pairs(*ends(data, kind), 9) if seed % 4 else None
        count = 9 if seed % 4 else (data[kind] if typed else data).num_edges
        assert_as_pyg(
            "LinkNeighborLoader",
            data,
            num_neighbors=hops(),
            edge_label_index=(kind, pairs) if typed else pairs,
            edge_label=[None, torch.randint(3, (count,)), torch.randn(count, 2)][seed // 3],
            edge_label_time=torch.randint(TIMES, (count,)) if "time_attr" in way else None,
            batch_size=number(1, 6),
            **way,
        )


@typed_or_not
@pytest.mark.parametrize(
    ("way", "mode", "amount"),
    [
        ({}, "binary", 0.6),
        *product([{}, {"disjoint": True}, {"time_attr": "edge_time"}], ["binary", "triplet"], [1, 3]),
    ],
    ids=str,
)
def test_link_batches_with_negatives_that_have_one_candidate(
    typed: bool, way: dict[str, Any], mode: str, amount: float
) -> None:
    for seed in SEEDS[:3]:
        data = random_graph(seed, typed, way.get("time_attr"))
        kind = LINK_TYPES[seed] if typed else None
        sources, destinations = ends(data, kind)
        pairs = random_pairs(sources, destinations, 8)
        assert_as_pyg(
            "LinkNeighborLoader",
            data,
            num_neighbors=hops(),
            edge_label_index=(kind, pairs) if typed else pairs,
            edge_label=torch.arange(8) % 3 if seed == 1 and mode == "binary" else None,
            edge_label_time=torch.randint(TIMES, (8,)) if "time_attr" in way else None,
            neg_sampling=NegativeSampling(mode, amount, torch.eye(sources)[2], torch.eye(destinations)[5]),
            batch_size=4,
            **way,
        )


def test_a_seed_link_has_one_time_and_stays_in_its_batch() -> None:
    data = Data(edge_index=torch.tensor([[0, 1, 2], [1, 2, 3]]), edge_time=torch.tensor([1, 5, 9]), num_nodes=4)
    seeds = {"edge_label_index": data.edge_index[:, 1:], "edge_label_time": data.edge_time[1:]}
    (batch,) = graphflux.LinkNeighborLoader(data, [-1], **seeds, time_attr="edge_time", batch_size=2)
    assert batch.edge_label_time.tolist() == [5, 9]
    assert batch.n_id[batch.edge_label_index].tolist() == [[1, 2], [2, 3]]
    assert {1, 2} <= set(batch.e_id.tolist())


def test_the_most_recent_neighbours() -> None:
    data = random_graph(0, typed=False)
    data.edge_time = torch.randperm(data.num_edges)
    times = {"time_attr": "edge_time", "input_time": torch.randint(data.num_edges, (data.num_nodes,))}
    assert_as_pyg("NeighborLoader", data, num_neighbors=[2, 1], temporal_strategy="last", batch_size=5, **times)


def test_num_neighbors_with_a_default() -> None:
    numbers = NumNeighbors({LINK_TYPES[1]: [0, -1]}, default=[-1, 0])
    assert_as_pyg("NeighborLoader", random_graph(0, True), num_neighbors=numbers, input_nodes="user", batch_size=5)


def test_narrow_ids_and_ids_of_the_users_own() -> None:
    data = random_graph(0, typed=False)
    data.n_id, data.e_id = torch.arange(data.num_nodes) + 100, torch.arange(data.num_edges) * 2
    assert_as_pyg("NeighborLoader", data, num_neighbors=[-1], batch_size=5)
    data = random_graph(0, typed=False)
    data.edge_index = data.edge_index.int()
    assert_as_pyg("NeighborLoader", data, num_neighbors=[-1], batch_size=5)


def test_a_sampler_decides_the_order() -> None:
    assert_as_pyg("NeighborLoader", random_graph(0, False), num_neighbors=[-1], sampler=[5, 0, 7, 3, 2], batch_size=2)


def test_batches_follow_changes_to_the_data() -> None:
    def replace(data: Data) -> None:
        data.x = data.x + 1

    def remove(data: Data) -> None:
        del data.y

    def add(data: Data) -> None:
        data.age = torch.arange(data.num_nodes)

    data = random_graph(0, typed=False)
    ours, theirs = (own.NeighborLoader(data, [-1], batch_size=3) for own in (graphflux, torch_geometric.loader))
    for change in (replace, remove, add, lambda own: own.x.mul_(2), lambda own: own.x.numpy().fill(3)):
        change(ours.data)
        assert_same_batches(ours, theirs)
    for batch in ours:
        assert torch.equal(batch.x, data.x[batch.n_id])
        data.x += 1


def test_batches_follow_changes_to_the_seeds() -> None:
    data, pairs, labels = random_graph(0, typed=False), random_pairs(4, 4, 6), torch.arange(6)
    nodes = torch.arange(5)
    for loader, seeds in ("LinkNeighborLoader", [pairs, labels]), ("NeighborLoader", [nodes]):
        ours, theirs = (getattr(own, loader)(data, [-1], *seeds) for own in (graphflux, torch_geometric.loader))
        for tensor in seeds:
            tensor += 3
            assert_same_batches(ours, theirs)
    ours.batch_sampler.batch_size = theirs.batch_sampler.batch_size = 4
    assert len(iter(ours)) == 2
    assert_same_batches(ours, theirs)


def test_an_edge_index_of_pygs_class_and_types_with_colons() -> None:
    data = random_graph(0, typed=False)
    data.edge_index = EdgeIndex(data.edge_index)
    assert_as_pyg("LinkNeighborLoader", data, num_neighbors=[-1], batch_size=9)
    data, kind = HeteroData({"a:b": {"x": torch.randn(5, 2)}}), ("a:b", "rdf:type", "a:b")
    data[kind].edge_index = random_pairs(5, 5, 9)
    assert_as_pyg("NeighborLoader", data, num_neighbors={kind: [-1]}, input_nodes="a:b", batch_size=2)
    assert_as_pyg("LinkNeighborLoader", data, num_neighbors=[-1], edge_label_index=kind, batch_size=2)


def test_another_relation_that_runs_backward_has_no_times() -> None:
    data = HeteroData(user={"num_nodes": 1}, post={"num_nodes": 5})
    data["user", "likes", "post"].update({"edge_index": torch.tensor([[0], [0]]), "edge_time": torch.tensor([100])})
    data["post", "posted_by", "user"].edge_index = torch.stack([torch.arange(5), torch.zeros(5, dtype=torch.int64)])
    seeds = {"input_nodes": "user", "input_time": torch.tensor([50])}
    assert_as_pyg("NeighborLoader", data, num_neighbors=[-1], time_attr="edge_time", **seeds)


def test_gradients_reach_a_table_of_embeddings() -> None:
    data = random_graph(0, typed=False)
    data.x = torch.nn.Parameter(data.x)
    batch = next(iter(graphflux.NeighborLoader(data, [0], [2, 4], batch_size=2)))
    batch.x.sum().backward()
    assert data.x.grad.sum(1).nonzero().view(-1).tolist() == [2, 4]
