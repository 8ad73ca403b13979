"""The link splits of folders, as the command's `import` writes them."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import torch
from torch_geometric.sampler import NegativeSampling

from graphflux import Dataset, LinkNeighborLoader

COMMAND = Path(__file__).parents[3] / "graphflux"
SPLITS = "train", "validation", "test"
PLACES = "src_index", "dst_pos_index", "dst_neg_index"


def imported(folder: Path, header: str, rows: list[str], *flags: str, kind: str = "") -> Dataset:
    (folder / "edges.csv").write_text("\n".join([header, *rows]))
    subprocess.run([COMMAND, "import", "--edges", f"{kind}edges.csv", "--out", "set", *flags], cwd=folder, check=True)
    return Dataset(folder / "set")


def random_links(count: int) -> list[tuple[int, int]]:
    """Distinct pairs of 40 nodes, none the reverse of another."""
    pairs = torch.combinations(torch.arange(40))
    return list(
        map(tuple, pairs[torch.randperm(len(pairs), generator=torch.Generator().manual_seed(0))[:count]].tolist())
    )


def pairs_of(batch: Any, name: str) -> list[tuple[int, int]]:
    return list(map(tuple, batch.n_id[batch[name]].T.tolist()))


def links_of(data: Dataset, split: str) -> set[tuple[int, int]]:
    return {
        pair for batch in LinkNeighborLoader(data, [0], split=split) for pair in pairs_of(batch, "edge_label_index")
    }


def both_ways(links: Any) -> set[tuple[int, int]]:
    return {*links, *((end, start) for start, end in links)}


@pytest.fixture(scope="module")
def friends(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Dataset]:
    rows = [f"{source},{target}" for source, target in random_links(200)]
    with imported(
        tmp_path_factory.mktemp("links"), "source,target", rows, "--undirected", "--split", "0.8,0.1,0.1"
    ) as data:
        yield data


def test_no_batch_holds_its_own_links_or_held_out_ones(friends: Dataset) -> None:
    train, validation, test = (both_ways(links_of(friends, split)) for split in SPLITS)
    assert (len(train), len(validation), len(test)) == (320, 40, 40)
    for split in SPLITS:
        for batch in LinkNeighborLoader(friends, [-1], split=split, batch_size=8, neg_sampling="binary"):
            seeds, ends = both_ways(pairs_of(batch, "edge_label_index")), batch.n_id[batch.edge_label_index]
            assert batch.edge_label.tolist() == [1] * len(batch.input_id) + [0] * len(batch.input_id)
            assert set(pairs_of(batch, "edge_index")) == {edge for edge in train - seeds if edge[1] in ends}


def test_a_held_out_links_negatives_are_no_known_link(friends: Dataset) -> None:
    known = both_ways(set().union(*(links_of(friends, split) for split in SPLITS)))
    (batch,) = LinkNeighborLoader(
        friends, [1], split="test", batch_size=99, neg_sampling=NegativeSampling("triplet", 5)
    )
    sources, positives, negatives = (batch.n_id[batch[name]].tolist() for name in PLACES)
    assert set(zip(sources, positives, strict=True)) == links_of(friends, "test")
    for source, own in zip(sources, negatives, strict=True):
        assert len(set(own)) == 5
        assert known.isdisjoint((source, node) for node in own)


def test_links_split_by_time_see_only_their_past(tmp_path: Path) -> None:
    rows = [f"{source},{target},{time}" for time, (source, target) in enumerate(random_links(100))]
    with imported(tmp_path, "source,target,timestamp", rows, "--split", "0.8,0.1,0.1", "--split-by-time") as data:
        (batch,) = LinkNeighborLoader(data, [-1, -1], split="test", batch_size=99, neg_sampling="binary")
        assert batch.edge_label_time.tolist() == list(range(90, 100)) * 2
        ages = batch.edge_label_time[batch.batch[batch.edge_index[1]]] - batch.edge_timestamp
        assert ages.min() >= 1
        seeds = {"edge_label_index": batch.n_id[batch.edge_label_index], "edge_label_time": batch.edge_label_time}
        (same,) = LinkNeighborLoader(data, [-1, -1], batch_size=99, time_attr="timestamp", **seeds)
        assert same.num_edges == batch.num_edges


def test_typed_links_keep_their_labels(tmp_path: Path) -> None:
    ratings = {(f"u{user}", f"i{item}"): (user + item) % 5 + 0.5 for user, item in random_links(100)}
    rows = [f"{user},{item},{rating}" for (user, item), rating in ratings.items()]
    flags = "--undirected", "--link-label-column", "rating"
    with imported(tmp_path, "source,target,rating", rows, *flags, kind="user:rates:item=") as data:
        (batch,) = LinkNeighborLoader(data, [-1], split="train", batch_size=99)
        links = batch["user", "rates", "item"]
        ends = (
            data.ids_of(batch[kind].n_id[row], kind)
            for kind, row in zip(("user", "item"), links.edge_label_index, strict=True)
        )
        assert links.edge_label.tolist() == [ratings[link] for link in zip(*ends, strict=True)]
        assert (len(links.edge_label), batch.num_edges) == (80, 0)
        with pytest.raises(ValueError, match="has labels of its own"):
            LinkNeighborLoader(data, [1], split="train", neg_sampling="binary")
