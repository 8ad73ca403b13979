"""Builds the JVM side along with the package, so that installing takes one command."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

# Set by scripts/build-wheel: a Java runtime for the wheel to carry.
RUNTIME = os.environ.get("GRAPHFLUX_WHEEL_RUNTIME")


class BuildWithJars(build_py):
    def run(self) -> None:
        if not shutil.which("mvn"):
            raise SystemExit("GraphFlux is built with Maven 3.8 or newer, and mvn is not on the PATH; install it")
        root = Path(__file__).resolve().parent.parent.parent
        if not (root / "pipeline-api").is_dir():
            raise SystemExit("this package is built inside a GraphFlux checkout; install it from one, or from a wheel")
        command = ["mvn", "-B", "-q", "package", "-Dmaven.test.skip", "-pl", "integrations/pyg", "-am"]
        subprocess.run(command, cwd=root, check=True)
        package = Path(self.build_lib, "graphflux")
        shutil.rmtree(package, ignore_errors=True)  # What an earlier build left would go into the wheel.
        super().run()
        if RUNTIME:
            shutil.copytree(RUNTIME, package / "jvm/runtime")


platform = {"bdist_wheel": {"plat_name": sysconfig.get_platform()}} if RUNTIME else {}
setup(cmdclass={"build_py": BuildWithJars}, options=platform)
