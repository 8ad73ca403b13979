"""A data set folder, open in a JVM."""

import os
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from graphflux._arguments import EdgeType, Nodes, kind_of, node_count, node_vector
from graphflux._jvm import Jvm


class Dataset:
    """A folder in the layout of GraphBolt's `OnDiskDataset`. Loaders that are given one share its JVM and memory.

    The JVM ends on `close`, or when nothing refers to the data set any more, and starts again when it is next needed.

    Args:
        path: The folder with `metadata.yaml`.
        task: The task that supplies `y` and the splits. By default nodes and links each have the first of their kind.
    """

    def __init__(self, path: str | os.PathLike[str], task: str | None = None) -> None:
        self.path = Path(path).absolute()
        self.task = task
        self.num_classes = 0
        self._jvm: Jvm | None = None
        self._node_counts: dict[str, int] = {}
        self._widths: dict[str, int] = {}
        self._edge_names: list[str] = []
        self._running()

    @property
    def is_hetero(self) -> bool:
        """Whether nodes and edges have types, so that batches are `HeteroData`."""
        return "" not in self._node_counts

    @property
    def num_nodes(self) -> int:
        """The nodes of all types."""
        return sum(self._node_counts.values())

    @property
    def num_features(self) -> int | dict[str, int]:
        """The width of `x`, by node type if there are types."""
        return dict(self._widths) if self.is_hetero else self._widths[""]

    @property
    def x(self) -> Tensor:
        """A copy of all nodes' `x`, which a model's `inference` asks for. The graph must have no types."""
        self._node_count("")
        rows: Tensor = self._running().ask("FEATURES", name="")["arrays"][0]["tensor"]
        return rows

    def metadata(self) -> tuple[list[str], list[EdgeType]]:
        """The node and edge types, as `to_hetero` takes them. An untyped graph has none."""
        return (list(self._node_counts), list(map(kind_of, self._edge_names))) if self.is_hetero else ([], [])

    def split(self, name: str, node_type: str | None = None) -> Tensor | tuple[str, Tensor]:
        """The nodes of "train", "validation" or "test", in the form that `input_nodes` takes."""
        arrays = self._running().ask("SPLIT", name=name)["arrays"]
        nodes: dict[str, Tensor] = {array["key"]["type"]: array["tensor"].view(-1).long() for array in arrays}
        if node_type is None and len(nodes) == 1:
            (node_type,) = nodes
        if not nodes:
            raise ValueError(f"the split {name!r} of {self.path} is empty; use another")
        if node_type not in nodes:
            raise ValueError(f"the split {name!r} has the node types {list(nodes)}; use Dataset.split with one of them")
        return (node_type, nodes[node_type]) if node_type else nodes[""]

    def ids_of(self, nodes: Nodes, node_type: str = "") -> list[str] | list[int]:
        """The ids that nodes, such as a batch's `n_id`, had in the files they were imported from."""
        column = node_vector("ids_of: nodes", nodes, self._node_count(node_type))
        jvm = self._running()
        ids: list[str] | list[int] = jvm.ask("IDS_OF", nodes=jvm.share(column, torch.int32), name=node_type)["ids"]
        return ids

    def nodes_of(self, ids: Iterable[str | int], node_type: str = "") -> Tensor:
        """The nodes that have these imported ids, for `input_nodes`."""
        if isinstance(ids, str):
            raise TypeError(f"nodes_of: ids is the string {ids!r}; give a list of ids")
        self._node_count(node_type)
        texts = list(map(str, ids.tolist() if isinstance(ids, Tensor) else ids))
        return torch.tensor(self._running().ask("NODES_OF", name=node_type, ids=texts)["nodes"], dtype=torch.int64)

    def close(self) -> None:
        """Ends the JVM. Batches that you hold stay valid."""
        if self._jvm is not None:
            self._jvm.stop()

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy, in this process or another, starts a JVM of its own."""
        return {**self.__dict__, "_jvm": None}

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r})"

    def _links(self, split: str, name: str) -> tuple[str, Tensor, Tensor | None]:
        """A split's links of the edge type with that name, or of its only one: the type, the ends and any labels."""
        arrays = self._running().ask("SPLIT", name=split, links=True)["arrays"]
        columns = {(array["key"]["type"], array["key"]["name"]): array["tensor"] for array in arrays}
        known = sorted({kind for kind, _ in columns})
        name = known[0] if len(known) == 1 and not name else name
        if name not in known:
            raise ValueError(f"the split {split!r} has links of the types {known}; name one as edge_label_index")
        labels = columns.get((name, "labels"))
        return name, columns[name, "seeds"].T, None if labels is None else labels.squeeze(1)

    def _node_count(self, node_type: str) -> int:
        return node_count(node_type, self._node_counts)

    def _running(self) -> Jvm:
        if self._jvm is None or not self._jvm.running:
            jvm = Jvm()
            weakref.finalize(self, jvm.stop)
            try:
                self._open(jvm)
            except BaseException:
                jvm.stop()
                raise
            self._jvm = jvm
        return self._jvm

    def _open(self, jvm: Jvm) -> None:
        found = jvm.ask("OPEN", name=str(self.path))
        self._node_counts, self._widths, self._edge_names = found["nodes"], found["widths"], found["edges"]
        if self.task is None:
            self.task = next(iter(found["tasks"]), None)
        elif self.task not in found["tasks"]:
            raise ValueError(f"{self.path} has no node or link task {self.task!r}; use one of {found['tasks']}")
        if self.task is not None:
            self.num_classes = jvm.ask("TASK", name=self.task)["classes"]
