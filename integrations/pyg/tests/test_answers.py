"""A task's batches hold nothing that would give its labels away."""

from pathlib import Path

import pytest
import torch

from folders import Folder
from graphflux import Dataset, NeighborLoader


def chain(path: Path, times_in: str) -> Path:
    """Six nodes at the times 0 to 5, split by time, with an edge to each from the one before and the one after."""
    folder, nodes = Folder(path), torch.arange(6)
    edges = torch.cat([torch.stack([nodes[:-1], nodes[1:]]), torch.stack([nodes[1:], nodes[:-1]])], 1)
    task = folder.task(nodes % 2)
    if times_in == "nodes":
        times = folder.array(nodes, domain="node", name="timestamp")
    else:
        times = folder.array(edges[0], domain="edge", name="timestamp")
        for split, own in zip(("train", "validation", "test"), nodes.chunk(3), strict=True):
            task[f"{split}_set"][0]["data"].append(folder.array(own, name="timestamp"))
    graph = {"nodes": [{"num": 6}], "edges": [folder.array(edges)], "feature_data": [times]}
    return folder.finish(graph=graph, tasks=[task])


def edges_of(loader: NeighborLoader) -> list[list[int]]:
    return sorted(edge for batch in loader for edge in batch.n_id[batch.edge_index].T.tolist())


@pytest.mark.parametrize("times_in", ["nodes", "sets"])
def test_a_split_by_time_sees_only_the_past(tmp_path: Path, times_in: str) -> None:
    with Dataset(chain(tmp_path, times_in)) as data:
        past = NeighborLoader(data, [-1], split="validation", batch_size=2)
        assert edges_of(past) == [[1, 2], [2, 3]]
        assert [batch.seed_time.tolist() for batch in past] == [[2, 3]]
        assert len(edges_of(NeighborLoader(data, [-1], split="validation", ignore_times=True))) == 4
        if times_in == "nodes":
            assert edges_of(NeighborLoader(data, [-1], input_nodes=[2])) == [[1, 2]]
        else:
            with pytest.raises(ValueError, match="ignore_times=True"):
                NeighborLoader(data, [-1], input_nodes=[2])


def test_the_label_may_not_be_in_x_and_the_splits_do_not_overlap(tmp_path: Path) -> None:
    folder, labels = Folder(tmp_path), torch.arange(600) % 3
    task = folder.task(labels)
    task["validation_set"] = task["test_set"]
    x = folder.array(torch.stack([torch.ones(600), labels.float()], 1), domain="node", name="feat")
    graph = {"nodes": [{"num": 600}], "edges": [folder.array(torch.tensor([[0], [1]]))]}
    with Dataset(folder.finish(graph=graph, feature_data=[x], tasks=[task])) as data:
        with pytest.raises(ValueError, match="column 2 .* is the label"):
            NeighborLoader(data, [1], split="train")
        with pytest.raises(ValueError, match="is empty"):
            data.split("validation")


def test_a_node_that_is_listed_at_several_times_has_each_rows_label(tmp_path: Path) -> None:
    folder, nodes = Folder(tmp_path), torch.tensor([0, 1, 0])
    labels = {"train": [0, 1, 2], "validation": [3, 4, 5], "test": [6, 7, 8]}
    task = {}
    for split, own in labels.items():
        columns = {"seeds": nodes, "labels": torch.tensor(own), "timestamp": torch.tensor(own) + 1}
        task[f"{split}_set"] = [{"data": [folder.array(values, name=name) for name, values in columns.items()]}]
    times = folder.array(torch.tensor([0, 0]), domain="edge", name="timestamp")
    graph = {"nodes": [{"num": 2}], "edges": [folder.array(torch.tensor([[0, 1], [1, 0]]))], "feature_data": [times]}
    with Dataset(folder.finish(graph=graph, tasks=[task])) as data:
        for ignore in (False, True):
            for split, own in labels.items():
                (batch,) = NeighborLoader(data, [-1], split=split, batch_size=3, ignore_times=ignore)
                assert batch.y[:3].tolist() == own
                assert (batch.y[3:] == -1).all()
        (batch,) = NeighborLoader(data, [-1], input_nodes=[0], ignore_times=True)
        assert "y" not in batch


def test_equal_times_count_for_a_node_at_its_own_time(tmp_path: Path) -> None:
    folder, nodes = Folder(tmp_path), torch.arange(6)
    times = [folder.array(nodes, domain=domain, name="timestamp") for domain in ("node", "edge")]
    graph = {"nodes": [{"num": 6}], "edges": [folder.array(torch.stack([nodes * 0, nodes]))], "feature_data": times}
    with Dataset(folder.finish(graph=graph, tasks=[folder.task(nodes % 2)])) as data:
        assert edges_of(NeighborLoader(data, [-1], split="test")) == [[0, 4], [0, 5]]
        assert edges_of(NeighborLoader(data, [-1], split="test", equal_times=False)) == []


def test_held_out_links_are_in_no_batch_of_nodes(tmp_path: Path) -> None:
    folder, edges = Folder(tmp_path), torch.tensor([[1, 2, 3], [0, 0, 0]])
    sets = zip(("train_set", "validation_set", "test_set"), edges.T.chunk(3), strict=True)
    task = {name: [{"data": [folder.array(link, name="seeds")]}] for name, link in sets}
    graph = {"nodes": [{"num": 4}], "edges": [folder.array(edges)]}
    assert edges_of(NeighborLoader(folder.finish(graph=graph, tasks=[task]), [-1])) == [[1, 0]]
