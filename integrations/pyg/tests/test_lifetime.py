"""However a loop ends, it leaves no process, no shared memory and no hang, and kept batches stay intact."""

import copy
import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
import pytest
import torch

from folders import plain_graph
from graphflux import LinkNeighborLoader, NeighborLoader

DEADLINE_S = 30


def jvms() -> list[psutil.Process]:
    return psutil.Process().children()


def shared_files() -> list[Path]:
    return [fd for fd in Path("/proc/self/fd").iterdir() if fd.exists() and "memfd:graphflux" in os.readlink(fd)]


def shared_pages() -> int:
    (file,) = shared_files()
    return file.stat().st_blocks * 512 // os.sysconf("SC_PAGESIZE")


def assert_nothing_is_left() -> None:
    assert jvms() == []
    assert shared_files() == []
    assert "memfd:graphflux" not in Path("/proc/self/maps").read_text()


def await_true(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def make(plain_folder: Path) -> Iterator[Callable[..., NeighborLoader]]:
    yield lambda **arguments: NeighborLoader(plain_folder, [2, 2], batch_size=2, seed=0, **arguments)
    assert_nothing_is_left()


def test_the_jvm_ends_with_its_loader_and_a_closed_loader_still_works(make: Callable[..., NeighborLoader]) -> None:
    loader = make()
    next(iter(loader))
    assert jvms()[0].net_connections("inet") == []
    loader.close()
    assert_nothing_is_left()
    assert sum(batch.batch_size for batch in loader) == 60
    del loader
    assert_nothing_is_left()


def test_graphs_in_memory_share_one_jvm_and_one_private_copy() -> None:
    data = plain_graph()
    data.x = torch.ones(data.num_nodes, 100_000)
    pages = data.x.nbytes // os.sysconf("SC_PAGESIZE")
    small = {"num_neighbors": [0], "num_workers": 1}
    loaders = [NeighborLoader(data, **small), LinkNeighborLoader(copy.copy(data), **small)]
    for loader in loaders:
        assert next(iter(loader)).x.eq(1).all()
    del loader
    assert len(jvms()) == 1
    assert pages < shared_pages() < 2 * pages
    assert all(file.stat().st_nlink == 0 for file in shared_files())  # Only the owner can open /proc/PID/fd.
    del loaders
    assert_nothing_is_left()


def test_the_jvm_lasts_across_epochs_nested_passes_and_breaks(make: Callable[..., NeighborLoader]) -> None:
    with make() as loader:
        started = jvms()
        assert sum(1 for _ in loader) == 30
        for _ in range(50):
            next(iter(loader))
        assert jvms() == started
        assert shared_pages() < 100  # Abandoned passes gave back what they had prefetched.
        sibling = NeighborLoader(loader.data, [1])
        assert [next(iter(sibling)).batch_size for _ in loader] == [1] * 30
        assert jvms() == started


def test_kept_batches_and_views_are_never_overwritten(make: Callable[..., NeighborLoader]) -> None:
    x = plain_graph().x
    loader = make(shuffle=True)
    batches = list(loader)
    views = [(batch.n_id.tolist()[1:], batch.x[1:].numpy()) for batch in loader]
    for batch in loader:
        batch.x.zero_()
    loader.close()
    assert jvms() == []
    assert all(torch.equal(batch.x, x[batch.n_id]) for batch in batches)
    assert all(rows.tolist() == x[nodes].tolist() for nodes, rows in views)
    kept, nodes = batches[0].x, batches[0].n_id.tolist()
    del batch, batches, views
    assert shared_pages() == 1
    assert torch.equal(kept, x[nodes])


def test_memory_is_reused_and_a_dropped_list_is_given_back(make: Callable[..., NeighborLoader]) -> None:
    loader = make(num_workers=1)
    for _ in range(10):
        assert sum(1 for _ in loader) == 30
    assert shared_pages() < 100
    batches = [batch for _ in range(10) for batch in loader]
    assert shared_pages() > 2000
    del batches
    assert shared_pages() < 100


def test_a_jvm_killed_while_python_waits_is_an_error(make: Callable[..., NeighborLoader]) -> None:
    batches = iter(make())
    first = next(batches)
    (jvm,) = jvms()
    jvm.suspend()
    threading.Timer(0.2, jvm.kill).start()
    with pytest.raises(RuntimeError, match="killed by signal 9"):
        next(batches)
    assert torch.equal(first.x, plain_graph().x[first.n_id])


def test_ctrl_c_while_python_waits_ends_the_jvm(make: Callable[..., NeighborLoader]) -> None:
    batches = iter(make())
    next(batches)
    jvms()[0].suspend()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        next(batches)
    signal.signal(signal.SIGALRM, previous)
    assert_nothing_is_left()


def test_a_killed_python_takes_its_jvm_along_even_after_a_fork(make: Callable[..., NeighborLoader]) -> None:
    report, report_end = os.pipe()
    hold, hold_end = os.pipe()
    trainer = os.fork()
    if trainer == 0:
        try:
            os.close(hold_end)
            batches = iter(make())
            next(batches)
            (jvm,) = jvms()
            if os.fork() == 0:  # A worker of some other loader, which outlives the trainer.
                os.write(report_end, str(jvm.pid).encode())
            os.read(hold, 1)
        finally:
            os._exit(0)
    os.close(report_end)
    try:
        jvm_pid = int(os.read(report, 20))
        assert not has_ended(jvm_pid)
        os.kill(trainer, signal.SIGKILL)
        await_true(lambda: has_ended(jvm_pid))
    finally:
        for fd in (report, hold, hold_end):
            os.close(fd)
        os.waitpid(trainer, 0)


def test_a_forked_child_that_cleans_up_leaves_its_parent_alone(make: Callable[..., NeighborLoader]) -> None:
    loader = make()
    batches = iter(loader)
    kept = [next(batches) for _ in range(10)]
    child = os.fork()
    if child == 0:
        try:
            kept.clear()
            loader.close()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    kept.extend(batches)
    assert [batch.n_id[0] for batch in kept] == list(range(0, 60, 2))
    assert len(pickle.loads(pickle.dumps(loader))) == 30
    gc.collect()  # Torch's pickler is a cycle that refers to the tensors.


def test_a_failed_start_says_why(
    make: Callable[..., NeighborLoader], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with pytest.raises(ValueError, match=r"metadata\.yaml"):
        NeighborLoader(tmp_path, [1])
    monkeypatch.setenv("GRAPHFLUX_OPTS", "-XX:+NoSuchOption")
    with pytest.raises(RuntimeError, match=r"exited with status 1\n.*NoSuchOption"):
        make()
