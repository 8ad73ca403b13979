"""The loader."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import torch
from torch_geometric.data import Data, HeteroData

from graphflux._arguments import InputNodes, Nodes, NumNeighbors, choice, fanouts, seed_columns, whole
from graphflux._dataset import Dataset, edge_type
from graphflux._jvm import Jvm, Reply

MAX_WORKERS = 4096


class NeighborLoader:
    """Yields what `torch_geometric.loader.NeighborLoader` yields, from a data set folder.

    Each pass is the next epoch. A batch's tensors are yours for as long as you refer to them, also after the loader
    is closed. Leaving a pass early ends the JVM, and the next pass starts another.

    Arguments not listed here mean what they do in PyG. `is_sorted` and `filter_per_worker` have no effect.

    Args:
        data: A folder, or a `Dataset` to share with other loaders.
        num_neighbors: The fanout of each hop, the seeds' hop first; -1 is all neighbours.
        split: "train", "validation" or "test", in place of `input_nodes`. With neither, all nodes are seeds.
        ignore_times: If the task has times, each seed sees only edges from before its own, unless this is set.
        equal_times: Whether edges at a seed's time count. By default they do with `time_attr`, or at a node's own time.
        num_workers: Threads in the JVM; 0 is one per core. The batches do not depend on it.
        persistent_workers: Keeps the JVM when a pass is left early, which saves opening the data set again.
        seed: Fixes all batches. By default it is drawn from torch's generator, so `torch.manual_seed` fixes them too.
        features: The stored names of the features to fetch. The default is all.
        float_features: Converts `x` and `edge_attr` to float32. Otherwise they keep their stored type.
        labor: Samples with LABOR, which reaches fewer distinct nodes for the same fanouts.
    """

    def __init__(
        self,
        data: str | os.PathLike[str] | Dataset,
        num_neighbors: NumNeighbors,
        input_nodes: InputNodes = None,
        input_time: Nodes | None = None,
        replace: bool = False,
        subgraph_type: Literal["directional", "induced"] = "directional",
        disjoint: bool = False,
        temporal_strategy: Literal["uniform", "last"] = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        *,
        batch_size: int = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        num_workers: int = 0,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        is_sorted: bool = False,
        filter_per_worker: bool | None = None,
        split: str | None = None,
        seed: int | None = None,
        features: Sequence[str] | None = None,
        float_features: bool = True,
        labor: bool = False,
        ignore_times: bool = False,
        equal_times: bool | None = None,
    ) -> None:
        if not isinstance(data, str | os.PathLike | Dataset):
            raise TypeError(f"NeighborLoader: data is a {type(data).__name__}; give the path of a data set folder")
        if split is not None and input_nodes is not None:
            raise ValueError("NeighborLoader: both split and input_nodes are set; use one")
        if input_time is not None and time_attr is None:
            raise ValueError("NeighborLoader: input_time is set without time_attr; name the graph's time attribute")
        if ignore_times and time_attr is not None:
            raise ValueError("NeighborLoader: both time_attr and ignore_times are set; use one")
        self.batch_size = whole("batch_size", batch_size, 1)
        self.drop_last = bool(drop_last)
        self.seed = int(torch.randint(2**62, ())) if seed is None else whole("seed", seed, -(2**63), 2**63 - 1)
        self.transform = transform
        self._epoch = 0
        self._persistent = persistent_workers
        self._options: dict[str, object] = {
            "split": split,
            "ignoreTimes": bool(ignore_times),
            "equalTimes": None if equal_times is None else bool(equal_times),
            "batchSize": self.batch_size,
            "shuffle": bool(shuffle),
            "dropLast": self.drop_last,
            "seed": self.seed,
            "replace": bool(replace),
            "induced": choice("subgraph_type", subgraph_type, "directional", "induced") == "induced",
            "disjoint": bool(disjoint),
            "labor": bool(labor),
            "timeAttribute": time_attr,
            "mostRecent": choice("temporal_strategy", temporal_strategy, "uniform", "last") == "last",
            "weightAttribute": weight_attr,
            "features": None if features is None else [features] if isinstance(features, str) else list(features),
            "floatFeatures": bool(float_features),
            "workers": whole("num_workers", num_workers, 0, MAX_WORKERS),
            "prefetchFactor": 2 if prefetch_factor is None else whole("prefetch_factor", prefetch_factor, 1, 1024),
        }
        self._owns_data = not isinstance(data, Dataset)
        self.data = data if isinstance(data, Dataset) else Dataset(data)
        try:
            nodes = input_nodes if split is None else self.data.split(split)
            self._input_type, self._columns = seed_columns(nodes, input_time, self.data._node_counts)
            self._options |= {"inputType": self._input_type, "fanouts": fanouts(num_neighbors, self.data._edge_names)}
            self._check()
        except BaseException:
            self.close()
            raise

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass this epoch, counted from 0. An epoch's batches do not depend on earlier passes."""
        self._epoch = whole("epoch", epoch, 0)

    def close(self) -> None:
        """Ends the JVM, unless it belongs to a `Dataset` that you passed. Batches that you hold stay valid."""
        if self._owns_data:
            self.data.close()

    def __len__(self) -> int:
        full, rest = divmod(len(self._columns["seeds"]), self.batch_size)
        return full + (rest > 0 and not self.drop_last)

    def __iter__(self) -> Iterator[Any]:
        self._epoch += 1
        return self._batches(self._epoch - 1)

    def __enter__(self) -> "NeighborLoader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"NeighborLoader({self.data!r}, batch_size={self.batch_size})"

    def _check(self) -> None:
        """Has the JVM refuse what it cannot sample now, rather than in the training loop."""
        jvm = self.data._running()
        pass_id = jvm.begin_pass()
        try:
            self._start(jvm, pass_id, 0)
        finally:
            jvm.end_pass(pass_id, stop_if_idle=False)

    def _start(self, jvm: Jvm, pass_id: int, epoch: int) -> None:
        jvm.ask("START", self._columns, passId=pass_id, options={**self._options, "epoch": epoch})

    def _batches(self, epoch: int) -> Iterator[Any]:
        jvm = self.data._running()
        pass_id = jvm.begin_pass()
        remaining = len(self)
        try:
            self._start(jvm, pass_id, epoch)
            while remaining:
                yield self._batch(jvm.ask("NEXT", passId=pass_id))
                remaining -= 1
        finally:
            jvm.end_pass(pass_id, stop_if_idle=remaining > 0 and not self._persistent)

    def _batch(self, reply: Reply) -> Any:
        batch = HeteroData() if self.data.is_hetero else Data()

        def store(kind: str, domain: str = "NODE") -> Any:
            return batch[kind if domain == "NODE" else edge_type(kind)] if kind else batch

        for entries, field in ((reply["arrays"], "tensor"), (reply["counts"], "values")):
            for entry in entries:
                key = entry["key"]
                store(key["type"], key["domain"])[key["name"]] = entry[field]
        for kind in self.data._node_counts:
            if "x" not in store(kind):
                store(kind).num_nodes = len(store(kind).n_id)
        store(self._input_type).batch_size = len(store(self._input_type).input_id)
        return batch if self.transform is None else self.transform(batch)
