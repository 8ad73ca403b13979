import gc
from collections.abc import Iterator
from pathlib import Path

import pytest
import torch

import folders
import graphflux

pytest.register_assert_rewrite("oracle")
torch.set_num_threads(1)  # With several, pyg-lib loses edges of typed graphs, and a forked child can hang.


@pytest.fixture(scope="session")
def plain_folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return folders.write_plain(tmp_path_factory.mktemp("plain, with a späce"))


@pytest.fixture(scope="module")
def plain(plain_folder: Path) -> Iterator[graphflux.Dataset]:
    with graphflux.Dataset(plain_folder) as data:
        yield data


@pytest.fixture(scope="module")
def typed(tmp_path_factory: pytest.TempPathFactory) -> Iterator[graphflux.Dataset]:
    with graphflux.Dataset(folders.write_typed(tmp_path_factory.mktemp("typed"))) as data:
        yield data


@pytest.fixture(scope="module")
def one_jvm() -> Iterator[None]:
    """Keeps the JVM of in-memory graphs running, so that each test need not start it."""
    with graphflux.NeighborLoader(folders.plain_graph(), [1]):
        yield
    gc.collect()  # The tracebacks of expected errors refer to loaders.
