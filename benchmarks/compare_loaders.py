"""Times GraphFlux, GraphBolt, PyG and a C program back to back, for docs/reference/performance.md.

Each peer is tried at every setting, and its best rate counts. PyG samples only for each layer's new nodes, so the
row beside it is that of `bench --frontier-only`.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from loader_report import FRONTIER, Result, chart, table
from peers.tuning import MALLOC

HERE = Path(__file__).resolve().parent
GRAPHFLUX = HERE.parent / "graphflux"
SETTINGS = ("2/0", "1/2", "2/2")
PEERS = {"GraphBolt": ("dgl", "bench_graphbolt.py"), "PyG": ("pyg", "bench_pyg.py")}

# GraphFlux runs this many times the peers' batches, so that its windows last about as long as theirs.
LONGER = 5
TURNS = 5
RATE = itemgetter("batches_per_s")


@dataclass(frozen=True)
class Workload:
    flags: str = ""
    graph: str = "products"
    peers: tuple[str, ...] = tuple(PEERS)
    length: float = 1  # a factor on the numbers of batches
    jvm: str = ""
    in_c: bool = False


MAIN = {
    "neighbor": Workload(in_c=True),
    "no-features": Workload("--no-features"),
    "labor": Workload("--workload labor", peers=("GraphBolt",)),
    "link": Workload("--workload link", length=0.6),
    "hetero": Workload("--workload hetero", "products-hetero", length=0.6),
    "one-thread": Workload("--threads 1", peers=()),
    "avx2": Workload(peers=(), jvm="-XX:UseAVX=2"),
    "float16": Workload("--keep-dtype", "products-float16", ()),
}
SHAPES = {
    "batch-16": Workload("--batch-size 16", length=50),
    "batch-8192": Workload("--batch-size 8192", length=0.3),
    "fanout-15,10,5": Workload("--fanout 15,10,5"),
    "fanout-25,10": Workload("--fanout 25,10", length=4),
}


def run(*command: str | Path, **variables: str) -> str:
    print("+", *command, file=sys.stderr)
    # These two pin an old BLAS kernel, which would slow the peers.
    env = {name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    env |= {"DGLBACKEND": "pytorch", **variables}
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True)
    print(done.stdout, end="", file=sys.stderr)
    return done.stdout


def bench(*command: str | Path, **variables: str) -> Result:
    return json.loads(run(*command, **variables).splitlines()[-1])


def peer_command(work: Path, peer: str) -> tuple[Path, Path]:
    env, script = PEERS[peer]
    return work / env / "bin/python", HERE / "peers" / script


def prepare(work: Path, workload: Workload) -> Path:
    """Makes the graph if it is not there, and every system's cache, so that no timed run builds one."""
    graph = work / workload.graph
    ready = work / f"{graph.name}.ready"
    if not (graph / "metadata.yaml").exists():
        kind = graph.name.removeprefix("products")
        run(work / "dgl/bin/python", HERE / "peers/make_graph.py", graph, *[f"-{kind}"] * bool(kind))
    run(GRAPHFLUX, "info", graph)
    if workload.peers and not ready.exists():
        for peer in PEERS:
            run(*peer_command(work, peer), graph, *"--warmup 0 --windows 1 --batches 1 --threads 1".split())
        ready.touch()
    return graph


def measure_c(args: argparse.Namespace, graph: Path) -> Result:
    """The better of plain and streaming stores, on two threads that share GraphFlux's number of batches."""
    program = args.work / "limit"
    run("cc", "-O3", "-march=native", "-pthread", HERE / "peers/limit.c", "-o", program)
    cache = max(graph.glob(".graphflux/csc-v1-*.bin"), key=lambda file: file.stat().st_mtime)
    files = cache, graph / "data/feat.npy", graph / "sets/node_train_seeds.npy"
    counts = [str(count * LONGER // 2) for count in (args.warmup, args.windows * args.batches)]
    return fastest([bench(program, *files, "2", *counts, streaming) for streaming in "01"])


def fastest(runs: list[Result]) -> Result:
    return max(runs, key=RATE)


def measure(args: argparse.Namespace, workload: Workload) -> dict[str, Result]:
    graph = prepare(args.work, workload)

    def flags(factor: int) -> list[str]:
        warmup, batches = (max(2, round(count * workload.length * factor)) for count in (args.warmup, args.batches))
        return [str(graph), *f"{workload.flags} --warmup {warmup} --windows {args.windows} --batches {batches}".split()]

    two = [] if "--threads" in workload.flags else ["--threads", "2"]
    own = GRAPHFLUX, "bench", *flags(LONGER), *two, "--json"
    quick = {"GraphFlux": lambda: bench(*own, GRAPHFLUX_OPTS=workload.jvm)}
    if workload.in_c:
        quick["C"] = lambda: measure_c(args, graph)
    # The C program is close, so the two take turns, and each one's median run counts.
    turns = [{name: once() for name, once in quick.items()} for _ in range(TURNS if workload.in_c else 1)]
    results = {name: sorted((turn[name] for turn in turns), key=RATE)[len(turns) // 2] for name in quick}
    for peer in workload.peers:
        if peer == "PyG":
            results[FRONTIER] = bench(*own, "--frontier-only", GRAPHFLUX_OPTS=workload.jvm)
        runs = []
        for threads, workers in (setting.split("/") for setting in args.settings):
            # pyg-lib loses edges of typed graphs when it samples on several threads.
            if not (peer == "PyG" and "hetero" in workload.flags and threads != "1" and workers == "0"):
                setting = "--threads", threads, "--workers", workers
                runs.append(bench(*peer_command(args.work, peer), *flags(1), *setting, GLIBC_TUNABLES=MALLOC))
        results[peer] = fastest(runs)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("work", type=Path, help="a folder for the peers and the graphs (about 20 GB)")
    add("--workloads", nargs="*", choices=MAIN | SHAPES, default=list(MAIN))
    add("--graphs", nargs="*", type=Path, default=[], help="untyped data sets of your own, for the neighbor workload")
    add("--settings", nargs="+", default=SETTINGS, help="the peers' threads/workers")
    add("--warmup", type=int, default=6, help="untimed batches")
    add("--windows", type=int, default=5, help="timed windows")
    add("--batches", type=int, default=6, help="batches per window")
    add("--chart", type=Path, help="write a bar chart of the comparisons to this SVG file")
    args = parser.parse_args()
    run(HERE / "peers/install.sh", args.work)
    workloads = {name: (MAIN | SHAPES)[name] for name in args.workloads}
    workloads |= {path.name: Workload(graph=str(path.resolve(strict=True)), length=8) for path in args.graphs}
    rows = {name: measure(args, workload) for name, workload in workloads.items()}
    print(table(rows))
    if args.chart:
        args.chart.write_text(chart({name: results for name, results in rows.items() if len(results) > 1}))


if __name__ == "__main__":
    main()
