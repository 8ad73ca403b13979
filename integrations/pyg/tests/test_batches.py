"""What the loader yields, with PyG's own loader as the oracle wherever sampling leaves no choice."""

from pathlib import Path
from typing import Any

import pytest
import torch
import torch_geometric.loader
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import GraphSAGE, to_hetero

from folders import NODES, Folder, plain_graph, typed_graph
from graphflux import Dataset, NeighborLoader
from oracle import assert_same_batches


def assert_same_as_pyg(ours: Dataset, theirs: Data | HeteroData, **arguments: Any) -> None:
    loader = NeighborLoader(ours, **arguments)
    if "time_attr" in arguments:
        arguments["time_attr"] = "edge_" + arguments["time_attr"]
    assert_same_batches(loader, torch_geometric.loader.NeighborLoader(theirs, **arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"num_neighbors": [-1, 0, -1]},
        {"num_neighbors": [100, 100, 100], "drop_last": True},
        {"input_nodes": torch.tensor([59, 3, 17, 8])},
        {"input_nodes": torch.arange(NODES) % 5 == 1},
        {"disjoint": True},
        {"time_attr": "time", "input_time": torch.arange(NODES) * 5},
        {
            "time_attr": "time",
            "input_time": torch.arange(NODES) * 5,
            "temporal_strategy": "last",
            "num_neighbors": [2, 1],
        },
    ],
    ids=lambda arguments: "+".join(arguments),
)
def test_batches_equal_those_of_pyg(plain: Dataset, arguments: dict[str, Any]) -> None:
    assert_same_as_pyg(plain, plain_graph(), **{"num_neighbors": [-1, -1], "batch_size": 7, **arguments})


@pytest.mark.parametrize("input_nodes", ["paper", ("author", torch.tensor([4, 2])), ("paper", None)])
def test_typed_batches_equal_those_of_pyg(typed: Dataset, input_nodes: Any) -> None:
    assert_same_as_pyg(typed, typed_graph(), num_neighbors=[-1, -1], input_nodes=input_nodes, batch_size=8)


def test_fanouts_by_edge_type_equal_those_of_pyg(typed: Dataset) -> None:
    fanouts = {kind: [-1, 0] if "cites" in kind else [0, -1] for kind in typed.metadata()[1]}
    assert_same_as_pyg(typed, typed_graph(), num_neighbors=fanouts, input_nodes="paper", batch_size=8)


@pytest.mark.parametrize("arguments", [{}, {"replace": True}, {"labor": True}])
def test_the_first_fanout_is_the_seeds(plain: Dataset, arguments: dict[str, Any]) -> None:
    graph = plain_graph()
    degrees = graph.edge_index[1].bincount(minlength=NODES)
    for batch in NeighborLoader(plain, [3, 1], batch_size=4, **arguments):
        seeds, first, second = batch.num_sampled_nodes
        fanouts = torch.tensor([3] * seeds + [1] * first + [0] * second)
        available = degrees[batch.n_id] * (3 if "replace" in arguments else 1)
        assert batch.edge_index[1].bincount(minlength=batch.num_nodes).tolist() == fanouts.minimum(available).tolist()
        assert torch.equal(batch.n_id[batch.edge_index], graph.edge_index[:, batch.e_id])


def test_an_edge_of_weight_zero_is_never_taken(plain: Dataset) -> None:
    (batch,) = NeighborLoader(plain, [3], weight_attr="weight", batch_size=NODES)
    assert set(batch.edge_weight.tolist()) == {1.0}


def test_an_induced_subgraph_has_every_edge_among_its_nodes(plain: Dataset) -> None:
    (batch,) = NeighborLoader(plain, [2, 2], [5, 9], subgraph_type="induced", batch_size=2)
    inside = torch.isin(plain_graph().edge_index, batch.n_id).all(0)
    assert batch.n_id[:2].tolist() == [5, 9]
    assert sorted(batch.e_id.tolist()) == inside.nonzero().view(-1).tolist()


def test_batches_follow_from_the_seed_and_epoch_alone(plain: Dataset) -> None:
    def make(**arguments: Any) -> NeighborLoader:
        return NeighborLoader(plain, [2, 2], batch_size=8, shuffle=True, **arguments)

    def edges(loader: NeighborLoader) -> list[list[int]]:
        return [batch.e_id.tolist() for batch in loader]

    one, many = make(seed=2**60 + 1, num_workers=1), make(seed=2**60 + 1, num_workers=4)
    first, second = edges(one), edges(one)
    many.set_epoch(1)
    assert first != second == edges(many)
    assert first != edges(make(seed=2**60))
    torch.manual_seed(3)
    drawn = edges(make())
    torch.manual_seed(3)
    assert drawn == edges(make()) != edges(make())


def test_pygs_arguments_for_speed_change_nothing_and_unknown_ones_are_refused(plain: Dataset) -> None:
    def edges(**arguments: Any) -> list[list[int]]:
        return [batch.e_id.tolist() for batch in NeighborLoader(plain, [2], batch_size=8, seed=1, **arguments)]

    assert edges(is_sorted=True, filter_per_worker=True, prefetch_factor=5, persistent_workers=True) == edges()
    with pytest.raises(TypeError, match="worker_init_fn"):
        edges(worker_init_fn=print)


def test_splits_features_and_transforms(plain: Dataset) -> None:
    assert (plain.num_nodes, plain.num_features, plain.num_classes) == (NODES, 5, 4)
    (batch,) = NeighborLoader(plain, [0], split="test", batch_size=99, features=["feat"], float_features=False)
    assert batch.n_id.tolist() == list(range(30, 45))
    assert (batch.x.dtype, "age" in batch, batch.edge_attr.shape) == (torch.float16, False, (0, 2))
    assert list(NeighborLoader(plain, [1], [1, 2, 3], batch_size=2, transform=lambda data: data.batch_size)) == [2, 1]
    assert list(NeighborLoader(plain, [1], [])) == []


def test_multilabel_rows_are_nan_outside_the_splits(plain_folder: Path) -> None:
    (batch,) = NeighborLoader(Dataset(plain_folder, task="tags"), [0], [1, 50], batch_size=2)
    assert batch.y[0].tolist() == [0, 1, 0]
    assert batch.y[1].isnan().all()


def test_imported_ids_come_back(typed: Dataset) -> None:
    seeds = typed.nodes_of(["näme\n7", "näme\n12"], "author")
    (batch,) = NeighborLoader(typed, [0], ("author", seeds), batch_size=2)
    assert batch["author"].n_id.tolist() == [7, 12]
    assert typed.ids_of(batch["author"].n_id, "author") == ["näme\n7", "näme\n12"]
    assert typed.ids_of([2], "paper") == [2**60 + 3]
    assert typed.nodes_of([2**60 + 3], "paper").tolist() == [2]
    assert typed.ids_of([5], "tag") == [5]
    with pytest.raises(ValueError, match='has the id "nobody"'):
        typed.nodes_of(["nobody"], "author")


def test_a_stock_model_trains_on_typed_batches(typed: Dataset) -> None:
    torch.manual_seed(0)
    kinds = ["paper", "author"], [kind for kind in typed.metadata()[1] if {"tag", "venue"}.isdisjoint(kind)]
    model = to_hetero(GraphSAGE(-1, 32, 2, typed.num_classes), kinds)
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    loader = NeighborLoader(typed, [5, 5], split="train", batch_size=10)
    for _ in range(30):
        for batch in loader:
            papers = batch["paper"]
            logits = model(batch.x_dict, batch.edge_index_dict)["paper"][: papers.batch_size]
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(logits, papers.y[: papers.batch_size]).backward()
            optimizer.step()
    assert logits.argmax(1).tolist() == [node % 3 for node in range(10)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_neighbors": []}, "there are 0 layers"),
        ({"num_neighbors": 10}, "give a list"),
        ({"num_neighbors": [5, -2]}, "num_neighbors is -2"),
        ({"num_neighbors": {("a", "b", "c"): [1]}}, "a:b:c"),
        ({"batch_size": 0}, "batch_size is 0"),
        ({"batch_size": 1.5}, "batch_size is 1.5"),
        ({"input_nodes": [NODES]}, r"the node 60; use nodes in 0\.\.59"),
        ({"input_nodes": [0.5]}, "a vector of integers"),
        ({"input_nodes": torch.ones(3, dtype=torch.bool)}, r"shape \[3\]; use \[60\]"),
        ({"input_nodes": "train"}, "the graph has no types"),
        ({"input_nodes": [0], "split": "train"}, "use one"),
        ({"time_attr": "time"}, "the seeds have no time"),
        ({"time_attr": "when", "input_nodes": [0], "input_time": [1]}, "when"),
        ({"split": "val"}, 'no split "val"; use one of "train", "validation", "test"'),
        ({"features": ["colour"]}, 'no feature "colour"'),
        ({"weight_attr": "mass"}, '"mass"'),
        ({"input_time": [0]}, "without time_attr"),
        ({"time_attr": "time", "input_time": [0]}, "give 60, one per seed"),
        ({"subgraph_type": "undirected"}, "'directional', 'bidirectional', 'induced'"),
    ],
)
def test_bad_arguments_are_refused_when_the_loader_is_made(
    plain: Dataset, arguments: dict[str, Any], message: str
) -> None:
    with pytest.raises(ValueError, match=message):
        NeighborLoader(plain, **{"num_neighbors": [1], **arguments})


def test_a_failure_in_the_pipeline_reaches_the_loop(tmp_path: Path) -> None:
    folder = Folder(tmp_path)
    times = [
        folder.array(torch.tensor([1]), domain="edge", name="time"),
        folder.array(torch.tensor([0, 1.5]), domain="node", name="time"),
    ]
    graph = {"nodes": [{"num": 2}], "edges": [folder.array(torch.tensor([[0], [1]]))], "feature_data": times}
    loader = NeighborLoader(folder.finish(graph=graph), [1], input_nodes=[1], time_attr="time")
    with pytest.raises(ValueError, match=r"sampleNeighbors \(epoch 0, batch 0\): .*1\.5"):
        list(loader)


def test_a_feature_may_not_replace_an_attribute_of_the_loader(tmp_path: Path) -> None:
    folder = Folder(tmp_path)
    graph = {"nodes": [{"num": 2}], "edges": [folder.array(torch.tensor([[0, 0, 1], [1, 1, 0]]))]}
    with Dataset(
        folder.finish(graph=graph, feature_data=[folder.array(torch.ones(2), domain="node", name="batch")])
    ) as data:
        with pytest.raises(ValueError, match='attribute "batch"'):
            NeighborLoader(data, [1])
        with pytest.raises(ValueError, match="has no node task"):
            NeighborLoader(data, [1], split="train")
        assert [batch.num_nodes for batch in NeighborLoader(data, [1], features=[])] == [2, 2]
