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
