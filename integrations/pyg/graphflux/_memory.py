"""The memory that both processes map, and the lifetime of the tensors in it."""

import ctypes
import math
import mmap
import os
import weakref
from collections import deque
from typing import Any

import numpy as np
import torch
from torch import Tensor

# A training loop drops each batch within this many more. Memory kept longer goes back to the system when it is
# dropped, so that a list of batches does not leave the pool at its size.
RECENT_REPLIES = 4
MFD_CLOEXEC = 1


def _nameless_file() -> int:
    """Through libc, because conda's Python is built without `os.memfd_create`."""
    fd: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"graphflux", MFD_CLOEXEC)
    if fd < 0:
        raise OSError(ctypes.get_errno(), f"cannot create shared memory: {os.strerror(ctypes.get_errno())}")
    return fd


class SharedMemory:
    """A sparse file without a name, which the kernel frees when the last process lets go, however that ends.

    The JVM writes to a region again only after it is reported in `released`, and that happens when the last tensor or
    view over it is gone. Finalizers run at any point of any thread, so they take no lock and touch no pipe.
    """

    def __init__(self) -> None:
        size = 16 * os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE  # Addresses only: a page counts once it is written.
        self.fd = _nameless_file()
        os.ftruncate(self.fd, size)
        self.released: deque[int] = deque()
        self._mapping = mmap.mmap(self.fd, size)
        self._address: int = np.frombuffer(self._mapping, np.uint8, 1).ctypes.data
        self._held: dict[int, int] = {}
        self._replies = 0
        self._retired = False
        self._owner = os.getpid()

    def tensors(self, arrays: list[dict[str, Any]], *, of_batch: bool) -> list[Tensor]:
        """Views the arrays of one reply, without a copy. Only a batch's pages are worth keeping for the next."""
        self._replies += 1
        until = self._replies + RECENT_REPLIES if of_batch else 0
        return [self._tensor(getattr(torch, one["dtype"]), one["shape"], until, **one["region"]) for one in arrays]

    def place(self, tensor: Tensor) -> dict[str, object]:
        """Where the JVM finds a contiguous tensor of this memory, as a matrix."""
        return {
            "offset": tensor.data_ptr() - self._address if tensor.numel() else 0,
            "type": str(tensor.dtype).removeprefix("torch.").upper(),
            "rows": len(tensor),
            "columns": math.prod(tensor.shape[1:]),
        }

    def retire(self) -> None:
        """Frees all but what the user still holds. The JVM must have ended."""
        self._retired = True
        start = 0
        for offset, capacity in [*sorted(self._held.copy().items()), (len(self._mapping), 0)]:
            self._free(start, offset - start)
            start = offset + capacity

    def _tensor(self, dtype: torch.dtype, shape: list[int], until: int, offset: int, capacity: int) -> Tensor:
        if 0 in shape:
            self.released.append(offset)
            return torch.empty(shape, dtype=dtype)
        region = np.frombuffer(self._mapping, np.uint8, capacity, offset)
        self._held[offset] = capacity
        finalizer: Any = weakref.finalize(region, self._release, offset, until)
        finalizer.atexit = False  # Other exit handlers may still read the tensor.
        return torch.frombuffer(region, dtype=dtype, count=math.prod(shape)).view(shape)

    def _release(self, offset: int, until: int) -> None:
        capacity = self._held.pop(offset)
        if self._retired or self._replies > until:
            self._free(offset, capacity)
        self.released.append(offset)

    def _free(self, offset: int, length: int) -> None:
        if length and os.getpid() == self._owner:  # A forked child would free its parent's pages.
            self._mapping.madvise(mmap.MADV_REMOVE, offset, length)
