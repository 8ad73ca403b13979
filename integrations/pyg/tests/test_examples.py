"""The examples learn as well on our loaders as on PyG's, with only the import changed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from folders import plain_graph
from graphflux import NeighborLoader

PACKAGE = Path(__file__).parents[1]
EXAMPLES = PACKAGE / "examples"
LOCAL = {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": f"{PACKAGE}:{EXAMPLES}"}


@pytest.mark.parametrize(("name", "least"), [("nodes.py", 0.8), ("links.py", 0.75), ("distributed.py", 0.8)])
def test_either_import_gives_the_same_score(tmp_path: Path, name: str, least: float) -> None:
    ours, theirs = EXAMPLES / name, tmp_path / name
    before, after = ours.read_text().split("from graphflux import")
    theirs.write_text(f"{before}from torch_geometric.loader import{after}")
    runs = [
        subprocess.Popen([sys.executable, script], env=os.environ | LOCAL, stdout=subprocess.PIPE, text=True)
        for script in (ours, theirs)
    ]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    score, expected = (float(output.split()[-1]) for output in outputs)
    assert score > least
    assert score == pytest.approx(expected, abs=0.015)


def test_a_shard_is_that_of_the_process_groups_rank(monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"is_initialized": True, "get_rank": 1, "get_world_size": 3}.items():
        monkeypatch.setattr(torch.distributed, name, lambda value=value: value)
    with NeighborLoader(plain_graph(), [1], batch_size=99, shard=True) as loader:
        assert [batch.input_id.tolist() for batch in loader] == [list(range(1, 60, 3))]
