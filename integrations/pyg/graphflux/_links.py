"""The loader whose seeds are links."""

from collections.abc import Callable
from typing import Any

import torch
import torch_geometric.loader
from torch import Tensor
from torch_geometric.sampler import NegativeSampling

from graphflux._arguments import Hops, Nodes, ends_of, integers, kind_of, name_of, node_pairs, rows
from graphflux._in_memory import InMemory
from graphflux._loader import Graph, Loader
from graphflux._sample import Fields, store_of

InputEdges = Tensor | tuple[str, ...] | tuple[tuple[str, ...], Tensor | None] | None


def _typed(given: InputEdges, known: list[str]) -> tuple[str, Tensor | None]:
    """As in PyG, the two ends, or the relation, name a type if no other has them."""
    if given is None or isinstance(given, Tensor):
        return "", given
    kind: Any
    kind, pairs = (given, None) if isinstance(given[0], str) else given
    short = [name for name in known if name and tuple(kind) in (kind_of(name)[::2], kind_of(name)[1:2])]
    if len(kind) != 3 and len(short) != 1:
        raise ValueError(f"edge_label_index has the edge type {kind}; give one of {known}, as a tuple")
    return name_of(kind) if len(kind) == 3 else short[0], pairs


def _candidates(count: int, weights: Tensor | None, times: Tensor | None) -> Fields:
    """The nodes that may be one end of a negative, in the order of their times."""
    if weights is None and times is None:
        return {"count": count}
    nodes = torch.arange(count) if times is None else times.cpu().argsort(stable=True)
    if weights is not None:
        weights = weights.detach().cpu().double()
        if weights.shape != (count,) or not ((weights >= 0).all() and 0 < weights.sum() < torch.inf):
            raise ValueError(f"neg_sampling has bad weights; give {count}, finite, not negative and not all 0")
        nodes = nodes[weights[nodes] > 0]
    return {
        "count": len(nodes),
        "nodes": nodes,
        "times": None if times is None else times.cpu()[nodes],
        "weights": None if weights is None else weights[nodes].cumsum(0),
    }


class LinkNeighborLoader(Loader, torch_geometric.loader.LinkNeighborLoader):  # type: ignore[misc]
    """Yields what PyG's loader of this name yields, from a `Data`, a `HeteroData` or a data set folder.

    On a folder the negatives are those of its task: each keeps its link's source, and exists at its time. With `split`,
    `edge_label_index` names at most a type, and the seed links are hidden from their batch.

    `Loader` lists the arguments that PyG does not have.
    """

    def __init__(
        self,
        data: Graph,
        num_neighbors: Hops,
        edge_label_index: InputEdges = None,
        edge_label: Tensor | None = None,
        edge_label_time: Nodes | None = None,
        replace: bool = False,
        subgraph_type: str = "directional",
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        neg_sampling: NegativeSampling | str | Fields | None = None,
        neg_sampling_ratio: float | None = None,
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> None:
        if options.get("split") is None and (edge_label_time is None) != (time_attr is None):
            raise ValueError("only one of edge_label_time and time_attr is set; give both, or neither")
        if neg_sampling_ratio and neg_sampling is not None:
            raise ValueError("both neg_sampling and neg_sampling_ratio are set; use one")
        self.neg_sampling = NegativeSampling.cast(
            ("binary", neg_sampling_ratio) if neg_sampling_ratio else neg_sampling
        )
        self.edge_label_index, self._own_labels, self._times = edge_label_index, edge_label, edge_label_time
        sampling = replace, subgraph_type, disjoint, temporal_strategy, time_attr, weight_attr
        Loader.__init__(self, data, num_neighbors, *sampling, transform, **options)
        self.link_sampler = self._sampling

    def _given(self) -> list[object]:
        return [self._own_labels, self._times]

    def _seeds(self, split: str | None) -> Fields:
        name, pairs = _typed(self.edge_label_index, self._source.edge_names)
        self._labels = self._own_labels
        if split is not None:
            if any(given is not None for given in (pairs, self._labels, self._times)):
                raise ValueError("split brings its own links, labels and times; leave out yours")
            name, pairs, self._labels = self.data._links(split, name)
            if self.neg_sampling is not None and self._labels is not None:
                if not (self._labels == 1).all():
                    raise ValueError(f"the split {split!r} has labels of its own; leave out neg_sampling")
                self._labels = None
        elif pairs is None:
            if not isinstance(self._source, InMemory) or name not in self._source.edge_names:
                raise ValueError("there are no seed links; give edge_label_index with its type, or a folder's split")
            pairs = store_of(self.data, name).edge_index
        if "columns" in self._options:  # As in PyG, the links are taken once.
            pairs = self._options["columns"]["seeds"].T
        columns = {"seeds": node_pairs("edge_label_index", pairs, name, self._source.node_counts).T.int()}
        count = len(columns["seeds"])
        if self._times is not None:
            columns["timestamp"] = integers("edge_label_time", self._times, count).long()
        if self._labels is not None:
            self._labels = self._beside_negatives(rows("edge_label", self._labels, count).cpu().clone())
        return {"inputType": name, "columns": columns, "links": self._negatives(name)}

    def _beside_negatives(self, labels: Tensor) -> Tensor:
        """As in PyG, labels that start at 0 are raised by one, so that 0 stands for a negative."""
        if self.neg_sampling is None:
            return labels
        if self.neg_sampling.is_triplet():
            raise ValueError("both edge_label and triplet negatives are set; use one")
        return labels + 1 if labels.numel() > 0 and labels.min() == 0 else labels

    def _negatives(self, name: str) -> Fields:
        negatives = self.neg_sampling
        if negatives is None:
            return {"amount": 0, "triplet": False, "candidates": []}
        weights = [getattr(negatives, key, getattr(negatives, "weight", None)) for key in ("src_weight", "dst_weight")]
        candidates = []
        if isinstance(self._source, InMemory):
            times = {kind: own for (domain, kind, _), own in self._source.times(self.data).items() if domain == "NODE"}
            for kind, own in zip(ends_of(name), weights, strict=True):
                candidates.append(_candidates(self._source.node_counts[kind], own, times.get(kind)))
        elif negatives.amount % 1 or any(own is not None for own in weights):
            raise ValueError("on a folder, neg_sampling takes no weights or fractions; give a whole amount")
        return {"amount": negatives.amount, "triplet": negatives.is_triplet(), "candidates": candidates}

    def _describe_seeds(self, batch: Any, seeds: dict[str, Tensor], input_id: Tensor) -> None:
        name, ends, count = self._options["inputType"], seeds["ends"], len(input_id)
        store = store_of(batch, name)
        store.input_id = input_id
        if self._options["links"]["triplet"]:
            source, destination = (store_of(batch, kind) for kind in ends_of(name))
            source.src_index, destination.dst_pos_index = ends[:count], ends[count : 2 * count]
            destination.dst_neg_index = ends[2 * count :].view(self.neg_sampling.amount, count).T.squeeze(-1)
            source.seed_time = destination.seed_time = seeds.get("seed_time")
            store.edge_label_index = store.edge_label_time = None
            return
        labels = None if self._labels is None else self._labels[seeds["input_id"]]
        if self.neg_sampling is not None:
            labels = torch.ones(count) if labels is None else labels
            labels = torch.cat([labels, labels.new_zeros(len(ends) // 2 - count, *labels.shape[1:])])
        store.edge_label_index, store.edge_label = ends.view(2, len(ends) // 2), labels
        store.edge_label_time = seeds.get("seed_time")
