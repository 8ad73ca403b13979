"""What the node and link loaders have in common: their options, and their passes."""

import math
import os
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias, TypeVar

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from torch_geometric.data import Data, HeteroData
from torch_geometric.sampler import NumNeighbors

from graphflux._arguments import Hops, Nodes, choice, fanouts, hop_numbers, integers, node_vector, shard_of, whole
from graphflux._dataset import Dataset
from graphflux._in_folder import InFolder
from graphflux._in_memory import InMemory
from graphflux._jvm import Jvm
from graphflux._sample import Fields, Sample

MAX_WORKERS = 4096
SHAPES = "directional", "bidirectional", "induced"
# PyG's and torch's arguments that are taken only at their defaults.
UNSUPPORTED = {"timeout": 0, "pin_memory_device": "", "in_order": True} | dict.fromkeys(
    [
        "neighbor_sampler",
        "transform_sampler_output",
        "batch_sampler",
        "collate_fn",
        "custom_cls",
        "worker_init_fn",
        "multiprocessing_context",
    ]
)

Graph: TypeAlias = Data | HeteroData | Dataset | str | os.PathLike[str]
Self = TypeVar("Self", bound="Loader")


@dataclass(frozen=True)
class Sampling:
    """What PyG's models ask of a loader's sampler."""

    num_neighbors: NumNeighbors


@dataclass(frozen=True)
class Pass(Iterator[Any]):
    """It knows its length, as torch's iterators do."""

    count: int
    batches: Iterator[Any]

    def __len__(self) -> int:
        return self.count

    def __next__(self) -> Any:
        return next(self.batches)


def _unsupported(name: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise NotImplementedError(f"{name} is not supported, since threads in a JVM do the work; leave it out")

    return refuse


def _with_tensors(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """Nested dicts and lists, with each tensor changed."""
    if isinstance(value, dict):
        return {key: _with_tensors(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_tensors(item, change) for item in value]
    return change(value) if isinstance(value, Tensor) else value


class Loader(DataLoader[Any]):
    """Each pass is the next epoch. A batch's tensors are yours for as long as you refer to them.

    Arguments not listed here mean what they do in PyG. `is_sorted`, `filter_per_worker` and `persistent_workers` have
    no effect.

    Args:
        num_workers: Threads in the JVM; 0 is one per core. The batches do not depend on it.
        seed: Fixes all batches. It is 0 with `shard`, or else drawn from `generator` or torch's own: once for a folder,
            and for each pass over a graph in memory.
        shard: Takes this rank's share of the seeds, in as many batches as every other rank: True under
            `torch.distributed`, or else the rank and the world size. A rank leaves out a seed that would add a batch.
        labor: Samples with LABOR, which reaches fewer distinct nodes for the same fanouts.
        equal_times: Whether edges at a seed's time count. By default they do with `time_attr`, or at a node's own time.
        split: For a folder, "train", "validation" or "test" in place of the seeds.
        features: For a folder, the stored names of the features to fetch. The default is all.
        float_features: For a folder, converts `x` and `edge_attr` to float32. Otherwise they keep their stored type.
        ignore_times: If a folder's task has times, each seed sees only edges from before its own, unless this is set.
    """

    enable_cpu_affinity = _unsupported("enable_cpu_affinity")
    enable_multithreading = _unsupported("enable_multithreading")
    enable_memory_log = _unsupported("enable_memory_log")
    collate_fn = _unsupported("collate_fn")
    filter_fn = _unsupported("filter_fn, which ZipLoader calls,")

    def __init__(
        self,
        data: Graph,
        num_neighbors: Hops,
        replace: bool,
        subgraph_type: str,
        disjoint: bool,
        temporal_strategy: str,
        time_attr: str | None,
        weight_attr: str | None,
        transform: Callable[[Any], Any] | None,
        *,
        batch_size: int = 1,
        shuffle: bool | None = False,
        sampler: Iterable[int] | None = None,
        generator: torch.Generator | None = None,
        drop_last: bool = False,
        pin_memory: bool = False,
        num_workers: int = 0,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        is_sorted: bool = False,
        filter_per_worker: bool | None = None,
        directed: bool = True,
        input_id: Nodes | None = None,
        seed: int | None = None,
        shard: bool | tuple[int, int] = False,
        labor: bool = False,
        equal_times: bool | None = None,
        split: str | None = None,
        features: Sequence[str] | None = None,
        float_features: bool | None = None,
        ignore_times: bool = False,
        **others: object,
    ) -> None:
        for name in ("collate_fn", "filter_fn"):
            if getattr(type(self), name) is not getattr(Loader, name):
                raise TypeError(f"overriding {name} is not supported; change the batches in a transform")
        for name, value in others.items():
            if name not in UNSUPPORTED or value != UNSUPPORTED[name]:
                raise TypeError(f"the argument {name} is not supported; leave it out")
        if ignore_times and time_attr is not None:
            raise ValueError("both time_attr and ignore_times are set; use one")
        if sampler is not None and (shuffle or shard):
            raise ValueError("a sampler decides which seeds come when; leave out shuffle and shard")
        if pin_memory and not torch.cuda.is_available():
            warnings.warn("pin_memory is set, but there is no GPU, so nothing is pinned", stacklevel=3)
        rank, world_size = shard_of(shard)
        if seed is None and (shard or not isinstance(data, Data | HeteroData)):
            seed = 0 if shard else int(torch.randint(2**62, (), generator=generator, device="cpu"))
        self.seed = None if seed is None else whole("seed", seed, -(2**63), 2**63 - 1)
        self.transform = transform
        self._shape = choice("subgraph_type", subgraph_type if directed else "induced", *SHAPES)
        self._sampling = Sampling(hop_numbers(num_neighbors))
        self._epoch = 0
        self._shared_with: weakref.ref[Jvm] | None = None
        self._input_id = None if input_id is None else integers("input_id", input_id)
        self._options: Fields = {
            "split": split,
            "ignoreTimes": bool(ignore_times),
            "equalTimes": None if equal_times is None else bool(equal_times),
            "batchSize": whole("batch_size", batch_size, 1),
            "shuffle": bool(shuffle),
            "dropLast": bool(drop_last),
            "rank": rank,
            "worldSize": world_size,
            "seed": self.seed or 0,
            "replace": bool(replace),
            "induced": self._shape == "induced",
            "disjoint": bool(disjoint),
            "labor": bool(labor),
            "timeAttribute": time_attr,
            "mostRecent": choice("temporal_strategy", temporal_strategy, "uniform", "last") == "last",
            "weightAttribute": weight_attr,
            "features": None if features is None else [features] if isinstance(features, str) else list(features),
            "floatFeatures": float_features is None or bool(float_features),
            "workers": whole("num_workers", num_workers, 0, MAX_WORKERS),
            "prefetchFactor": 2 if prefetch_factor is None else whole("prefetch_factor", prefetch_factor, 1, 1024),
        }
        self._open(
            data, split=split, features=features, float_features=float_features, ignore_times=ignore_times or None
        )
        try:
            self._options["fanouts"] = fanouts(self._sampling.num_neighbors, self._source.edge_names)
            self._take_seeds()
        except BaseException:
            self.close()
            raise
        self._in_sampler_order = sampler is not None
        items: Any = range(len(self._options["columns"]["seeds"]))
        settings: Fields = {"sampler": sampler, "drop_last": bool(drop_last), "pin_memory": pin_memory}
        DataLoader.__init__(self, items, self._options["batchSize"], **settings)
        self.num_workers, self.generator = num_workers, generator
        del self.collate_fn  # Torch's default would hide the refusal.

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass this epoch, counted from 0. An epoch's batches do not depend on earlier passes."""
        if self.seed is None:
            raise ValueError("this loader has no epochs, since each pass draws from torch's generator; give it a seed")
        self._epoch = whole("epoch", epoch, 0)

    def close(self) -> None:
        """Ends the JVM, unless other loaders or a `Dataset` of yours use it. Batches that you hold stay valid."""
        self._source.close()
        self._options, self._shared_with = _with_tensors(self._options, torch.clone), None  # Out of the shared memory.

    def __len__(self) -> int:
        self._follow_changes()
        return DataLoader.__len__(self) if self._in_sampler_order else self._length

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        count, draws = len(self), self._next_draws()
        return Pass(count, self._batches(list(self.sampler) if self._in_sampler_order else None, draws))

    def __call__(self, index: Nodes) -> Any:
        """One batch of the seeds with these numbers."""
        self._follow_changes()
        alone = {"batchSize": whole("the length of index", len(index), 1), "shuffle": False, "rank": 0, "worldSize": 1}
        (batch,) = self._batches(index, self._next_draws() | alone)
        return batch

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> Fields:
        """With copies of the seeds, since torch moves what it sends to another process out of our memory."""
        return {**self.__dict__, "_shared_with": None, "_options": _with_tensors(self._options, torch.clone)}

    def _given(self) -> list[object]:
        """What the user gave for the seeds, and may change in place."""
        raise NotImplementedError

    def _seeds(self, split: str | None) -> Fields:
        """The options that describe them."""
        raise NotImplementedError

    def _describe_seeds(self, batch: Any, seeds: dict[str, Tensor], input_id: Tensor) -> None:
        raise NotImplementedError

    def _open(self, data: Graph, **for_folders: object) -> None:
        self._source: InMemory | InFolder
        if isinstance(data, Data | HeteroData):
            for name, value in for_folders.items():
                if value is not None:
                    raise ValueError(f"{name} is for data set folders, and data is in memory; leave it out")
            self._source = InMemory(data, self._options["timeAttribute"], self._options["weightAttribute"])
            self.data: Any = data
        elif isinstance(data, str | os.PathLike | Dataset):
            self._source = InFolder(data)
            self.data = self._source.data
        else:
            raise TypeError(f"data is a {type(data).__name__}; give a Data, a HeteroData or a data set's folder")

    def _versions(self) -> list[int]:
        return [own._version for own in self._given() if isinstance(own, Tensor) and not own.is_inference()]

    def _take_seeds(self) -> None:
        self._options, self._shared_with = self._options | self._seeds(self._options["split"]), None
        count = len(self._options["columns"]["seeds"])
        self._options["columns"]["input_id"] = torch.arange(count, dtype=torch.int32)
        if self._input_id is not None:
            integers("input_id", self._input_id, count)
        with self._pass(None, 0, {}) as (self._length, _):
            pass  # The JVM refuses what it cannot sample now, rather than in the training loop.
        self._taken = self._versions()

    def _follow_changes(self) -> None:
        size = whole("batch_size", getattr(self.batch_sampler, "batch_size", 0), 1)
        if (size, self._versions()) != (self._options["batchSize"], self._taken):
            self._options["batchSize"] = size
            self._take_seeds()

    def _next_draws(self) -> Fields:
        """Without a seed, each pass takes one from torch's generator, just as a `DataLoader` does."""
        if self.seed is None:
            return {"seed": int(torch.empty((), dtype=torch.int64, device="cpu").random_(generator=self.generator))}
        self._epoch += 1
        return {"epoch": self._epoch - 1}

    def _most_reads(self, seeds: int) -> float:
        """An upper bound on the rows of a table that a pass over so many seeds reads."""
        links = self._options.get("links")
        frontier = total = seeds * (2 * (1 + links["amount"]) if links else 1) / self._options["worldSize"]
        for hop in zip(*self._options["fanouts"].values(), strict=True):
            if -1 in hop:
                return math.inf
            frontier *= sum(hop)
            total += frontier
        return float(total)

    @contextmanager
    def _pass(self, order: Tensor | None, reads: float, changes: Fields) -> Iterator[tuple[int, Any]]:
        """Gives the number of batches, and a function for the next."""
        jvm, own, assemble = self._source.begin(self.data, reads)
        if self._shared_with is None or self._shared_with() is not jvm:
            self._options, self._shared_with = _with_tensors(self._options, jvm.share), weakref.ref(jvm)
        options = {**self._options, **own, "epoch": 0, **changes, "order": _with_tensors(order, jvm.share)}
        pass_id = jvm.new_id()
        try:
            count = jvm.ask("START", id=pass_id, options=options)["batches"]
            yield count, lambda: self._batch(Sample(jvm.ask("NEXT", id=pass_id)), assemble)
        finally:
            jvm.end(pass_id)

    def _batches(self, index: Nodes | None, changes: Fields) -> Iterator[Any]:
        seeds = len(self._options["columns"]["seeds"])
        order = None if index is None else node_vector("the order of the seeds", index, seeds).int()
        taken = seeds if order is None else len(order)
        # A pass of one batch has nothing to run beside, and checking a shared table costs as much as reading it.
        reads = self._most_reads(taken) if taken > (self._options | changes)["batchSize"] else 0
        with self._pass(order, reads, changes) as (count, next_batch):
            for _ in range(count):
                yield next_batch()

    def _batch(self, sample: Sample, assemble: Callable[[Sample], Any]) -> Any:
        if self._shape == "bidirectional":
            sample.add_reverses()
        batch = assemble(sample)
        numbers = sample.seeds["input_id"]
        self._describe_seeds(batch, sample.seeds, numbers if self._input_id is None else self._input_id.cpu()[numbers])
        batch = batch if self.transform is None else self.transform(batch)
        pin = self.pin_memory and torch.cuda.is_available() and hasattr(batch, "pin_memory")
        return batch.pin_memory() if pin else batch
