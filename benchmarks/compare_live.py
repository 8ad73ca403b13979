"""Times a live graph's answers beside PyG's on the frozen graph, and then its ingestion and its memory."""

import argparse
import sys
from pathlib import Path

from compare_loaders import GRAPHFLUX, HERE, bench, run
from peers.tuning import MALLOC


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    dataset = parser.parse_args().dataset
    run(GRAPHFLUX, "info", dataset)
    java = Path(run(HERE.parent / "scripts/find-jdk").strip()) / "bin/java"
    class_path = f"{HERE}/target/benchmarks.jar:{(HERE / 'target/classpath').read_text()}"
    flags = "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"
    rates = java, *flags, "-Xmx1g", "-cp", class_path, "io.graphflux.benchmarks.LiveRates", dataset
    ours = bench(*rates, "latency")
    theirs = bench(sys.executable, HERE / "peers/pyg_latency.py", dataset, GLIBC_TUNABLES=MALLOC)
    print(f"GraphFlux {ours}\nPyG {theirs}\n{theirs['p50_ms'] / ours['p50_ms']:.2f} times at p50", flush=True)
    for job in ("ingest", "expiry"):
        run(*rates, job)


if __name__ == "__main__":
    main()
