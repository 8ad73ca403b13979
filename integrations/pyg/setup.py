"""Builds the JVM side along with the package, so that installing takes one command."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithJars(build_py):
    def run(self) -> None:
        if not shutil.which("mvn"):
            raise SystemExit("GraphFlux is built with Maven 3.8 or newer, and mvn is not on the PATH; install it")
        root = Path(__file__).resolve().parent.parent.parent
        if not (root / "pipeline-api").is_dir():
            raise SystemExit("this package is built inside a GraphFlux checkout; install it from one, or from a wheel")
        command = ["mvn", "-B", "-q", "package", "-Dmaven.test.skip", "-pl", "integrations/pyg", "-am"]
        subprocess.run(command, cwd=root, check=True)
        super().run()


setup(cmdclass={"build_py": BuildWithJars})
