"""Kills `graphflux train` at random moments, every other one inside a checkpoint, and compares the final weights."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

FLAGS = "train communities --json --epochs 6 --num-hidden 16 --fanout 3,3 --batch-size 50".split()


def weights(command: list[str]) -> str:
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return json.loads(lines[-1])["weights_sha256"]


def newest(folder: Path) -> str:
    return max((file.name for file in folder.glob("*.gfx")), default="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--graphflux", default=str(Path(__file__).resolve().parents[2] / "graphflux"))
    args = parser.parse_args()
    moments, inside = random.Random(0), 0
    with tempfile.TemporaryDirectory() as name:
        folder, train = Path(name), [args.graphflux, *FLAGS]
        resume = [*train, "--checkpoint", name, "--checkpoint-batches", "3", "--resume"]
        partial = ".graphflux-draft-*/result/*"
        for kill in range(args.kills):
            before = newest(folder)
            with subprocess.Popen(resume, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and newest(folder) == before:
                    time.sleep(0.01)
                time.sleep(moments.uniform(0, 0.3))
                while process.poll() is None and kill % 2 and not any(folder.glob(partial)):
                    time.sleep(0.0002)
                if process.poll() is not None:
                    raise SystemExit(f"the run ended with status {process.returncode} after {kill} kills")
                process.kill()
            inside += any(folder.glob(partial))
        same = weights(resume) == weights(train)
    print(json.dumps({"kills": args.kills, "inside_a_checkpoint": inside, "same_weights": same}))
    raise SystemExit(not same)


if __name__ == "__main__":
    main()
