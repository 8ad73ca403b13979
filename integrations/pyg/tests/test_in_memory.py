"""What scripts ask of a loader besides its batches, and the batches in which PyG's loader is no oracle."""

import copy
import pickle
from multiprocessing.reduction import ForkingPickler
from typing import Any

import pytest
import torch
import torch_geometric.loader
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import GraphSAGE
from torch_geometric.sampler import NegativeSampling

from graphflux import Dataset, LinkNeighborLoader, NeighborLoader
from graphs import LINK_TYPES, random_graph

pytestmark = pytest.mark.usefixtures("one_jvm")


def test_it_passes_for_pygs_loader() -> None:
    data = random_graph(0, typed=False)
    nodes, links = NeighborLoader(data, [2], data.mask, batch_size=3), LinkNeighborLoader(data, [2])
    assert isinstance(nodes, torch_geometric.loader.NeighborLoader)
    assert isinstance(links, torch_geometric.loader.LinkNeighborLoader)
    assert (len(nodes.dataset), len(links.dataset), nodes.batch_size) == (data.mask.sum(), data.num_edges, 3)
    assert nodes.data is links.data is data
    assert nodes([1, 0]).n_id[:2].tolist() == data.mask.nonzero().view(-1)[[1, 0]].tolist()
    with pytest.raises(NotImplementedError, match="enable_cpu_affinity"):
        nodes.enable_cpu_affinity()


def test_a_models_own_inference(plain: Dataset) -> None:
    data = random_graph(0, typed=False)
    data.x = data.x.float()
    model = GraphSAGE(3, 8, 2).eval()
    found = model.inference(NeighborLoader(data, [-1], batch_size=4))
    torch.testing.assert_close(found, model(data.x, data.edge_index))
    model = GraphSAGE(plain.num_features, 8, 2).eval()
    (whole,) = NeighborLoader(plain, [-1], batch_size=plain.num_nodes)
    found = model.inference(NeighborLoader(plain, [-1], batch_size=7))
    torch.testing.assert_close(found, model(whole.x, whole.edge_index))


def test_copies_of_a_loader_go_on_where_it_was() -> None:
    loader = NeighborLoader(random_graph(0, typed=False), [2], shuffle=True, batch_size=4, seed=0)
    list(loader)
    ForkingPickler.loads(ForkingPickler.dumps(loader))  # As for a spawned process.
    loaders = [copy.deepcopy(loader), pickle.loads(pickle.dumps(loader)), loader]
    first, *others = ([batch.e_id.tolist() for batch in own] for own in loaders)
    assert others == [first, first]


def test_torchs_generator_decides_each_pass() -> None:
    data, before = random_graph(0, typed=False), torch.get_rng_state()
    NeighborLoader(data, [2], shuffle=True)
    assert torch.equal(torch.get_rng_state(), before)
    for generator in (None, torch.Generator()):
        loader = NeighborLoader(random_graph(0, typed=False), [2], shuffle=True, generator=generator)
        passes = []
        for seed in (1, 2, 1):
            (generator or torch).manual_seed(seed)
            passes.append([batch.n_id.tolist() for batch in loader])
        assert passes[0] == passes[2] != passes[1]
    with pytest.raises(ValueError, match="give it a seed"):
        loader.set_epoch(1)


def test_an_override_that_would_never_run_is_refused() -> None:
    class Flagging(NeighborLoader):
        def filter_fn(self, out: Any) -> Any:
            return out

    with pytest.raises(TypeError, match="overriding filter_fn"):
        Flagging(random_graph(0, typed=False), [1])


def test_weights_too_small_for_float32_keep_their_ratios() -> None:
    edges, weights = torch.tensor([[1, 2, 3], [0, 0, 0]]), torch.tensor([-300, -200.0, -900]).double().exp()
    loader = NeighborLoader(Data(edge_index=edges, weight=weights, num_nodes=4), [1], [0] * 9, weight_attr="weight")
    assert [batch.n_id.tolist() for batch in loader] == [[0, 2]] * 9


def test_batches_are_pinned_if_there_is_a_gpu(monkeypatch: pytest.MonkeyPatch) -> None:
    data = random_graph(0, typed=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.warns(UserWarning, match="nothing is pinned"):
        assert next(iter(NeighborLoader(data, [1], pin_memory=True))).batch_size == 1
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(Data, "pin_memory", lambda _: "pinned")
    assert next(iter(NeighborLoader(data, [1], pin_memory=True))) == "pinned"


def test_a_repeated_seed_keeps_its_own_edges() -> None:
    data = Data(edge_index=torch.tensor([[2, 3], [0, 1]]), name=list("abcd"), num_nodes=4)
    (batch,) = NeighborLoader(data, [-1], [0, 0, 1], batch_size=3)
    assert batch.name == list("aabcd")
    assert batch.edge_index.tolist() == [[3, 3, 4], [0, 1, 2]]


def test_both_ends_of_a_link_are_one_example_beside_a_fraction_of_negatives() -> None:
    negatives = NegativeSampling("binary", 0.5)
    batch = next(
        iter(LinkNeighborLoader(random_graph(0, False), [1], neg_sampling=negatives, disjoint=True, batch_size=4))
    )
    assert batch.batch[batch.edge_label_index].tolist() == [[0, 1, 2, 3, 0, 1]] * 2


def test_negatives_follow_their_weights_and_change_with_the_epoch() -> None:
    data = Data(edge_index=torch.zeros(2, 4000, dtype=torch.int64), num_nodes=4)
    negatives = NegativeSampling("binary", 1, dst_weight=torch.tensor([1.0, 0, 3, 4]))
    loader = LinkNeighborLoader(data, [0], neg_sampling=negatives, batch_size=4000, seed=0)
    first, second = (batch.n_id[batch.edge_label_index[:, 4000:]] for _ in range(2) for batch in loader)
    assert (first[0].bincount() / 4000).tolist() == pytest.approx([1 / 4] * 4, abs=0.03)
    assert (first[1].bincount() / 4000).tolist() == pytest.approx([1 / 8, 0, 3 / 8, 4 / 8], abs=0.03)
    assert not torch.equal(first, second)


def test_a_negative_exists_at_the_time_of_its_link() -> None:
    data = Data(edge_index=torch.zeros(2, 5, dtype=torch.int64), time=torch.tensor([0, 30, 10, 20]), num_nodes=4)
    times = {"time_attr": "time", "edge_label_time": torch.tensor([0, 9, 10, 25, 99])}
    (batch,) = LinkNeighborLoader(data, [0], neg_sampling=NegativeSampling("triplet", 60), batch_size=5, **times)
    drawn = [set(nodes) for nodes in batch.n_id[batch.dst_neg_index].tolist()]
    assert drawn == [{0}, {0}, {0, 2}, {0, 2, 3}, {0, 1, 2, 3}]


def test_an_edge_of_weight_zero_is_never_taken() -> None:
    data = Data(edge_index=torch.tensor([[1, 2], [0, 0]]), weight=torch.tensor([0.0, 0.1]), num_nodes=3)
    assert [batch.n_id.tolist() for batch in NeighborLoader(data, [2], [0], weight_attr="weight")] == [[0, 2]]


def test_a_mirror_without_times_shows_no_later_edge() -> None:
    data = HeteroData(user={"num_nodes": 1}, item={"num_nodes": 2})
    data["user", "buys", "item"].update({"edge_index": torch.tensor([[0, 0], [0, 1]]), "time": torch.tensor([1, 9])})
    data["item", "rev_buys", "user"].edge_index = data["buys"].edge_index.flip(0)
    (batch,) = NeighborLoader(data, [-1], "user", input_time=[5], time_attr="time")
    assert batch["item"].n_id.tolist() == [0]


def test_other_forms_of_graph_are_refused() -> None:
    with pytest.raises(NotImplementedError, match="adj_t"):
        NeighborLoader(Data(adj_t=torch.eye(2).to_sparse(), num_nodes=2), [1])
    with pytest.raises(TypeError, match="data is a tuple"):
        NeighborLoader((Data(), Data()), [1])


def test_links_of_a_type_that_the_graph_does_not_have() -> None:
    links = ("user", "blocks", "item"), torch.tensor([[1, 2], [3, 0]])
    (batch,) = LinkNeighborLoader(random_graph(0, typed=True), [1], links, batch_size=2)
    users, items = batch[links[0]].edge_label_index
    assert [batch["user"].n_id[users].tolist(), batch["item"].n_id[items].tolist()] == links[1].tolist()


@pytest.mark.parametrize("loader", [NeighborLoader, LinkNeighborLoader])
@pytest.mark.parametrize(("count", "taken"), [(12, 12), (14, 12), (16, 16), (17, 17)])
def test_shards_share_out_the_seeds_in_as_many_batches(loader: Any, count: int, taken: int) -> None:
    data = Data(edge_index=torch.arange(count).repeat(2, 1), num_nodes=count)
    shards = [loader(data, [1], batch_size=2, shuffle=True, shard=(rank, 3)) for rank in range(3)]
    for _ in range(2):
        seeds = [[batch.input_id.tolist() for batch in shard] for shard in shards]
        assert len({len(shard) for shard in [*seeds, *shards]}) == 1
        together = [seed for shard in seeds for batch in shard for seed in batch]
        assert len(together) == len(set(together)) == taken


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"neighbor_sampler": object()}, TypeError, "neighbor_sampler is not supported"),
        ({"num_wokers": None}, TypeError, "num_wokers is not supported"),
        ({"split": "train"}, ValueError, "split is for data set folders"),
        ({"shard": True}, ValueError, "no process group is running"),
        ({"shard": (2, 2)}, ValueError, "rank"),
        ({"weight_attr": "mass"}, ValueError, "weight_attr is 'mass'"),
        ({"edge_label_index": LINK_TYPES[0]}, ValueError, "no seed links"),
        ({"edge_label_index": torch.tensor([[0], [99]])}, ValueError, "has the node 99"),
        ({"edge_label": torch.ones(1)}, ValueError, "edge_label has 1 rows"),
        ({"time_attr": "time"}, ValueError, "give both, or neither"),
    ],
)
def test_what_is_wrong_or_not_supported_is_named(arguments: dict[str, Any], error: type, message: str) -> None:
    with pytest.raises(error, match=message):
        LinkNeighborLoader(random_graph(0, typed=False), [1], **arguments)
