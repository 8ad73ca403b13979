"""The one JVM that all in-memory graphs share, with one copy of each graph and table."""

import hashlib
import weakref
from collections.abc import Mapping, MutableMapping

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from graphflux._jvm import Jvm

# Rows are copied and compared as bits, so that any element type works and NaN equals itself.
BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}

Key = tuple[str, str, str]


def can_share(value: object) -> bool:
    """Whether a copy can stand for it: it is plain numbers, takes no gradient, and counts its changes."""
    return (
        type(value) is Tensor
        and value.is_cpu
        and value.layout == torch.strided
        and value.numel() > 0
        and not (value.requires_grad or value.is_inference() or value.is_complex() or value.is_quantized)
    )


def table(key: Key, rows: Tensor) -> dict[str, object]:
    return {"key": dict(zip(("domain", "type", "name"), key, strict=True)), "rows": rows}


class Graph:
    """Sorted edges in the JVM, for as long as this is referred to."""

    def __init__(self, host: "Host", parts: dict[str, object]) -> None:
        self.host = host
        self.id = host.jvm.new_id()
        self._read_in_place = parts["attributes"]
        host.jvm.ask("BUILD", id=self.id, graph=parts)
        weakref.finalize(self, host.jvm.end, self.id)


class Host:
    """It ends with the last loader that uses it."""

    _current: "weakref.ref[Host] | None" = None

    def __init__(self) -> None:
        self.jvm = Jvm()
        weakref.finalize(self, self.jvm.stop)
        self._graphs: weakref.WeakValueDictionary[bytes, Graph] = weakref.WeakValueDictionary()
        self._copies: MutableMapping[Tensor, Tensor] = WeakIdKeyDictionary()  # type: ignore[no-untyped-call]

    @classmethod
    def running(cls) -> "Host":
        host = None if cls._current is None else cls._current()
        if host is None or not host.jvm.running:
            host = cls()
            cls._current = weakref.ref(host)
        return host

    def graph(self, nodes: dict[str, int], edges: Mapping[str, Tensor], attributes: Mapping[Key, Tensor]) -> Graph:
        """Graphs with equal contents are one, as those of a script's training and test loaders often are."""
        pairs = {name: self.jvm.share(index, torch.int32) for name, index in edges.items()}
        values = {key: self.jvm.share(column) for key, column in attributes.items()}
        digest = hashlib.sha256(repr(nodes).encode())
        for name, tensor in [*pairs.items(), *values.items()]:
            digest.update(repr((name, tensor.dtype, tensor.shape)).encode())
            digest.update(tensor.numpy().data)
        graph = self._graphs.get(digest.digest())
        if graph is None:
            ends = {name: list(index) for name, index in pairs.items()}
            tables = [table(key, column) for key, column in values.items()]
            graph = self._graphs[digest.digest()] = Graph(self, {"nodes": nodes, "edges": ends, "attributes": tables})
        return graph

    def copy_of(self, tensor: Tensor) -> Tensor:
        """It is compared each time, since a change through NumPy or `.data` leaves no other trace."""
        bits = tensor.view(BITS[tensor.element_size()])
        copy = self._copies.pop(tensor, None)
        if copy is None or copy.dtype != bits.dtype or not torch.equal(copy, bits):
            del copy
            copy = self.jvm.share(bits)
        self._copies[tensor] = copy
        return copy
