"""Starts, asks and stops the JVM."""

import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import weakref
from collections import deque
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from graphflux._memory import SharedMemory

Reply = dict[str, Any]

BUNDLE = Path(__file__).parent / "jvm"
LOG_TAIL_BYTES = 4000


def _java() -> str:
    """A platform wheel's own, or else that of a JDK on this machine."""
    if (BUNDLE / "runtime").is_dir():
        return str(BUNDLE / "runtime/bin/java")
    found = subprocess.run(["/bin/sh", BUNDLE / "find-jdk"], capture_output=True, text=True, check=False)
    if found.returncode:
        raise RuntimeError(found.stderr)
    return f"{found.stdout.strip()}/bin/java"


def _command() -> list[str]:
    if sys.platform != "linux":
        raise RuntimeError(f"the graphflux package needs Linux for its shared memory, and this is {sys.platform}")
    if not (BUNDLE / "pyg.jar").is_file():
        raise RuntimeError("the JVM side of graphflux is not built; run `pip install integrations/pyg` in a checkout")
    return [
        _java(),
        f"@{BUNDLE / 'jvm.options'}",
        "-XX:-UsePerfData",  # Its file would outlive a killed JVM.
        "-XX:+ExitOnOutOfMemoryError",
        *shlex.split(os.environ.get("GRAPHFLUX_OPTS", "")),
        *("-cp", str(BUNDLE / "*")),
        "io.graphflux.internal.pyg.Server",
    ]


def _drain(queue: deque[int]) -> list[int]:
    return [queue.popleft() for _ in range(len(queue))]


class Jvm:
    """One server process. It exits when its input closes, so it cannot outlive this process."""

    def __init__(self) -> None:
        command = _command()
        self._memory = SharedMemory()
        self._log = tempfile.TemporaryFile()
        requests, self._requests = os.pipe()
        replies, reply_end = os.pipe()
        self._replies = os.fdopen(replies, "rb")
        passed = reply_end, self._memory.fd
        try:
            self._process = subprocess.Popen(
                [*command, *(f"/dev/fd/{fd}" for fd in passed)],
                stdin=requests,
                stdout=self._log,
                stderr=self._log,
                pass_fds=passed,
                start_new_session=True,  # Ctrl-C is for Python to handle.
            )
        finally:
            for fd in (requests, *passed):
                os.close(fd)
        self.running = True
        self._lock = threading.RLock()
        self._ids = itertools.count(1)
        self._ended: deque[int] = deque()
        _started.add(self)

    def ask(self, op: str, **fields: object) -> Reply:
        """Sends a request, whose tensors are shared ones. Each array of the reply gets its `tensor`."""
        with self._lock:
            if not self.running:
                raise RuntimeError("the GraphFlux JVM was stopped during this pass; iterate over the loader again")
            try:
                reply = self._exchange({"op": op, **fields})
            except BaseException:
                self.stop()  # After Ctrl-C, the next reply would answer the wrong request.
                raise
        if "refused" in reply:
            raise ValueError(reply["refused"])
        if "failed" in reply:
            raise RuntimeError(f"GraphFlux failed:\n{reply['failed']}")
        return reply

    def share(self, tensor: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """A copy that requests can name. The JVM may read it for as long as it is referred to."""
        dtype = dtype or tensor.dtype
        if tensor.numel() == 0:
            return torch.empty(tensor.shape, dtype=dtype)
        (array,) = self.ask("ALLOCATE", bytes=tensor.numel() * dtype.itemsize)["arrays"]
        room: Tensor = array["tensor"]
        return room.view(dtype).view(tensor.shape).copy_(tensor.detach())

    def new_id(self) -> int:
        """For a pass or a graph."""
        return next(self._ids)

    def end(self, own_id: int) -> None:
        """The garbage collector may call this in the middle of a request, so the JVM is told with the next one."""
        self._ended.append(own_id)

    def stop(self) -> None:
        """Ends the process and frees the shared memory, except under tensors that are still in use."""
        if not self.running:
            return
        self._process.kill()  # First, which wakes a thread that holds the lock while it waits for a reply.
        self._process.wait()
        with self._lock:
            if self.running:
                self._memory.retire()
                self.let_go()

    def let_go(self) -> None:
        """Closes this process's ends, and leaves the JVM alone."""
        if self.running:
            self.running = False
            self._lock = threading.RLock()  # A thread that held it does not exist in a forked child.
            os.close(self._requests)
            self._replies.raw.close()
            self._log.close()
            del self._memory

    def _exchange(self, request: dict[str, object]) -> Reply:
        # In this order, since an array is released only after the pass that read it has ended.
        request |= {"released": _drain(self._memory.released), "ended": _drain(self._ended)}
        try:
            self._write(memoryview(json.dumps(request, default=self._memory.place).encode() + b"\n"))
            line = self._replies.readline()
        except BrokenPipeError:
            line = b""
        if not line.endswith(b"\n"):
            raise RuntimeError(self._obituary())
        reply: Reply = json.loads(line)
        arrays = reply.get("arrays", []) + reply.get("seeds", [])
        for array, tensor in zip(arrays, self._memory.tensors(arrays, of_batch=request["op"] == "NEXT"), strict=True):
            array["tensor"] = tensor
        return reply

    def _write(self, data: memoryview) -> None:
        while data:
            data = data[os.write(self._requests, data) :]

    def _obituary(self) -> str:
        status = self._process.wait()
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
        lines = self._log.read().decode(errors="replace").splitlines()
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return "\n".join([f"the GraphFlux JVM {cause}", *(line for line in lines if "incubator modules" not in line)])


_started: weakref.WeakSet[Jvm] = weakref.WeakSet()


def _let_go_of_all() -> None:
    """A forked child that kept the pipes would keep the JVM alive after its parent."""
    for jvm in list(_started):
        jvm.let_go()


if sys.platform == "linux":
    os.register_at_fork(after_in_child=_let_go_of_all)
