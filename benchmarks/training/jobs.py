"""Runs each usual job from the command, from Java and in PyG, beside a trivial baseline. Prints a JSON line a job.

Java runs the first seed alone, and should end with the command's weights.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import sage_pyg
from baseline import baseline, popularity
from compare import GRAPHFLUX
from folder import Folder
from job_data import WRITERS
from scores import ERRORS, tested

ROOT = GRAPHFLUX.parent
SIDES = ("command", "java", "pyg")
FRAUD = "--fanout 10,10 --epochs 15 --lr 0.01 --batch-size 512 --class-weights balanced --metric pr_auc"
SUBGRAPHS = "--layers 3 --dropout 0.1"
GRAPHS = "--layers 2 --lr 0.005 --dropout 0.1 --batch-size 64"

# Each job's data set, its flags, and the scores to compare.
JOBS: dict[str, tuple[str, str, str]] = {
    "fraud": ("payments", FRAUD, "pr_auc auc"),
    "fraud-without-edge-features": ("payments", f"{FRAUD} --edge-feature none", "pr_auc auc"),
    "imbalanced": ("tolokers", FRAUD, "pr_auc auc"),
    "node-regression": ("twitch", "--fanout 10,10 --epochs 30 --lr 0.01 --batch-size 256", "rmse mae"),
    "link-regression": ("ratings", "--fanout 10,10 --epochs 15 --lr 0.01 --dropout 0.1", "rmse mae"),
    "retrieval": (
        "coauthors",
        "--fanout 10,10 --epochs 10 --lr 0.01 --dropout 0.1 --decoder dot --negatives 5 --metric recall@10",
        "recall_at_10 ndcg_at_10",
    ),
    "shadow": (
        "amazon-computers",
        f"--sample-mode shadow --fanout 3,3 --batch-size 64 --epochs 20 {SUBGRAPHS}",
        "accuracy",
    ),
    "cluster": (
        "amazon-computers",
        f"--sample-mode cluster --parts 100 --parts-per-batch 5 --epochs 20 {SUBGRAPHS}",
        "accuracy",
    ),
    "saint": (
        "amazon-computers",
        f"--sample-mode saint --batch-size 250 --walk-length 2 --epochs 20 {SUBGRAPHS}",
        "accuracy",
    ),
    "graph-classification": ("molecules", f"--epochs 20 {GRAPHS}", "accuracy"),
    "graph-regression": ("freesolv", f"--epochs 60 {GRAPHS}", "rmse mae"),
}


def output(*command: object) -> list[bytes]:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout.splitlines()


def dataset(name: str, data: Path, work: Path) -> Path:
    if name not in WRITERS:
        return data / name
    if not (work / name).exists():
        files = work / f"{name}-files"
        files.mkdir(parents=True, exist_ok=True)
        output(GRAPHFLUX, "import", *WRITERS[name](files, data), "--out", work / name)
    return work / name


def run(side: str, words: list[str]) -> dict[str, Any]:
    if side == "pyg":
        return sage_pyg.train(sage_pyg.parse(words))
    if side == "command":
        return json.loads(output(GRAPHFLUX, "train", *words, "--json", "--mode", "cpu-cpu-cpu")[-1])
    target = ROOT / "benchmarks" / "target"
    java = Path(os.fsdecode(output(ROOT / "scripts" / "find-jdk")[0])) / "bin" / "java"
    class_path = f"{target / 'benchmarks.jar'}:{(target / 'classpath').read_text()}"
    program = "io.graphflux.benchmarks.training.Job"
    return json.loads(output(java, f"@{ROOT / 'cli' / 'jvm.options'}", "-cp", class_path, program, *words)[-1])


def summary(values: list[float]) -> dict[str, object]:
    error = round(stdev(values) / len(values) ** 0.5, 4) if len(values) > 1 else None
    return {"mean": round(mean(values), 4), "standard_error": error, "runs": [round(value, 4) for value in values]}


def is_close(name: str, ours: float, theirs: float) -> bool:
    return ours <= 1.03 * theirs if name.removeprefix("test_") in ERRORS else ours >= theirs - 0.015


def compare(job: str, args: argparse.Namespace, work: Path) -> dict[str, object]:
    name, flags, metrics = JOBS[job]
    folder, flags = Folder(dataset(name, args.data, work)), f"--num-hidden 64 {flags}"
    words = [str(folder.root), *flags.split(), "--threads", str(args.threads)]
    seeds = {side: args.seeds[:1] if side == "java" else args.seeds for side in args.sides}
    runs = {side: [run(side, [*words, "--seed", str(seed)]) for seed in seeds[side]] for side in seeds}
    trivial = tested(popularity(folder) if job == "retrieval" else baseline(folder))
    row: dict[str, object] = {"job": job, "dataset": name, "flags": flags, "seeds": args.seeds}
    for score in (f"test_{metric}" for metric in metrics.split()):
        values = {side: [result[score] for result in results] for side, results in runs.items()}
        cell = {side: summary(values[side]) for side in values} | {"baseline": round(trivial[score], 4)}
        if "command" in values and "pyg" in values:
            cell["on_target"] = is_close(score, mean(values["command"]), mean(values["pyg"]))
        row[score] = cell
    if "command" in runs and "java" in runs:
        row["same_weights"] = runs["command"][0]["weights_sha256"] == runs["java"][0]["weights_sha256"]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with amazon-computers, tolokers, ogbg_molfreesolv, ca-GrQc.txt and PTBR_*.csv"
    )
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the imported data sets")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for job in args.only:
            print(json.dumps(compare(job, args, args.keep or Path(scratch))), flush=True)


if __name__ == "__main__":
    main()
