"""Prints every benchmark's figures as Markdown tables: python -m tests.benchmarks [NAME ...]"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from webapp import service
from webapp.database import close_data_folder

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it would time compiling, which an installed copy never does
names = sys.argv[1:] or sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
missed = 0
for name in names:
    benchmark = importlib.import_module(f"tests.benchmarks.bench_{name}")
    print(f"\n### {benchmark.__doc__.splitlines()[0]}\n\n| What | Measured | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        service.prepare(Path(folder) / "data")
        for figure in benchmark.measure(Path(folder)):
            missed += not figure.met
            print(
                f"| {figure.what} | {figure.measured} | {figure.target}{'' if figure.met else ' (missed)'} |",
                flush=True,
            )
        close_data_folder()
sys.exit(bool(missed))
