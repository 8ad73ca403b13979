"""Repeats the table of accuracy in the manual: GraphFlux beside PyG, and beside baselines that need no training."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean, median

from baseline import baseline
from folder import Folder
from scores import tested

HERE = Path(__file__).resolve().parent
GRAPHFLUX = HERE.parents[1] / "graphflux"
STOCK_PYG = HERE.parent / "peers" / "train_pyg.py"
SAME_PYG = HERE / "sage_pyg.py"
NARROW = "--num-hidden 64 --fanout 10,10"

# Each data set's flags, and the PyG script to run beside it; None for a baseline.
RUNS: dict[str, tuple[str, Path | None]] = {
    "cora": ("--epochs 100", STOCK_PYG),
    "amazon-computers": ("--epochs 30", STOCK_PYG),
    "acm": (f"--epochs 15 {NARROW} --lr 0.01", SAME_PYG),
    "amazon-gatne": (f"--epochs 2 {NARROW} --lr 0.01", SAME_PYG),
    "tolokers": (f"--epochs 15 {NARROW} --lr 0.01", None),
    "blogcatalog": ("--epochs 60 --num-hidden 64 --fanout 25 --lr 0.01", None),
    "pubmed-nofeat": ("--epochs 40", None),
    "collegemsg": ("--epochs 2 --num-hidden 32 --lr 0.005", None),
}


def summary(command: list[object], seed_flag: str, seeds: list[int]) -> dict[str, float]:
    runs = []
    for seed in seeds:
        output = subprocess.run([*map(str, command), seed_flag, str(seed)], check=True, stdout=subprocess.PIPE).stdout
        runs.append(json.loads(output.splitlines()[-1]))
    scores = {name: mean(run[name] for run in runs) for name in runs[0] if name in ("test_accuracy", "test_auc")}
    return scores | {"epoch_s": median(run["epoch_s"] for run in runs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of data sets")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    for name in args.only:
        flags, peer = RUNS[name]
        shared = [args.data / name, *flags.split(), "--threads", args.threads]
        ours = summary([GRAPHFLUX, "train", *shared, "--json", "--mode", "cpu-cpu-cpu"], "--seed", args.seeds)
        row: dict[str, object] = {"dataset": name, "graphflux": ours}
        if peer is None:
            row["baseline"] = tested(baseline(Folder(args.data / name)))
        else:
            theirs = summary([sys.executable, peer, *shared], "--seeds" if peer == STOCK_PYG else "--seed", args.seeds)
            row |= {"pyg": theirs, "epoch_speedup": theirs["epoch_s"] / ours["epoch_s"]}
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
