"""Reading `.dat` and scaling a CSV, beside plain Python, LCM and pandas.

python -m bench.reading dat FOLDER [--megabytes 300] [--lcm PROGRAM]
python -m bench.reading scale FOLDER [--rows 5000000] [--memory 256M]

Each runs at the given size and at a tenth of it. Inputs are made in FOLDER, and kept for the next run.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .measuring import ours, print_table, timed

SPLIT_LOOP = """
numbers, rows = {}, []
with open(path) as file:
    for line in file:
        rows.append([numbers.setdefault(item, len(numbers)) for item in line.split()])
"""
BARE_SPLIT = """
with open(path) as file:
    rows = [line.split() for line in file]
"""
PANDAS = """
frame = pd.read_csv(path)
for name in frame.select_dtypes("float"):
    frame[name] = pd.qcut(frame[name], 4, duplicates="drop")
pd.get_dummies(frame, columns=list(frame))
"""
TIMED = """
import sys, time, {imports}
from hpc_glcm.parallel.memory import peak_rss_mb
path, began = sys.argv[1], time.perf_counter()
{code}
print(time.perf_counter() - began, peak_rss_mb())
"""


def peer(code: str, path: Path, imports: str = "os") -> tuple[float, float]:
    """The seconds that the code takes after its imports, in a new process, and that process's peak megabytes."""
    argv = [sys.executable, "-c", TIMED.format(code=code, imports=imports), str(path)]
    seconds, megabytes = map(float, subprocess.check_output(argv).split())
    return seconds, megabytes


def baskets(folder: Path, megabytes: int) -> Path:
    if not (path := folder / f"baskets-{megabytes}.dat").exists():
        ours("generate", "quest", "--objects", megabytes * 25_000, "-o", path)
    return path


def table(folder: Path, kind: str, n_rows: int) -> Path:
    """19 columns: the real `numbers` of `generate susy`, `words`, or `mixed` from words, fractions and counts."""
    import pyarrow as pa
    from pyarrow import csv

    if (path := folder / f"{kind}-{n_rows}.csv").exists():
        return path
    if kind == "numbers":
        ours("generate", "susy", "--objects", n_rows, "-o", path)
        return path
    random, columns = np.random.default_rng(0), {}
    for number in range(19):
        sort = kind if kind != "mixed" else ("words", "numbers", "counts")[number % 3]
        codes = random.integers(0, 3 + number % 9, n_rows)
        if sort == "words":
            words = ["".join(map(chr, random.integers(97, 123, random.integers(3, 12)))) for _ in range(12)]
            columns[f"c{number}"] = pa.array(words).take(codes)
        else:
            columns[f"c{number}"] = pa.array(codes if sort == "counts" else random.normal(size=n_rows).round(6))
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    return path


def dat_rows(args: argparse.Namespace) -> Iterator[list[object]]:
    for megabytes in (args.megabytes // 10, args.megabytes):
        path = baskets(args.folder, megabytes)
        run = min((ours("info", path) for _ in range(3)), key=lambda run: run["wall"])
        loop, lcm = peer(BARE_SPLIT if args.bare else SPLIT_LOOP, path)[0], None
        if args.lcm:  # at a threshold that no item reaches, all that it does is read
            read_only = partial(subprocess.run, [args.lcm, "C", path, str(run["objects"])], capture_output=True)
            lcm = min(timed(read_only)[0] for _ in range(3))
        read = run["seconds"]["read"]
        yield [round(path.stat().st_size / 1e6), read, run["wall"], loop, loop / read, lcm, lcm and lcm / run["wall"]]


def scale_rows(args: argparse.Namespace) -> Iterator[list[object]]:
    for kind in args.kinds:
        for n_rows in (args.rows // 10, args.rows):
            path = table(args.folder, kind, n_rows)
            turns = [
                (ours("scale", path, "--memory", args.memory), peer(PANDAS, path, "pandas as pd")) for _ in range(3)
            ]
            run = min((mine for mine, _ in turns), key=lambda run: run["wall"])
            seconds, megabytes = min(theirs for _, theirs in turns)
            scale = run["seconds"]["scale"]
            yield [kind, n_rows, scale, run["wall"], seconds, seconds / scale, run["peak_rss_mb"][0], megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("dat", "scale"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=300)
    parser.add_argument("--bare", action="store_true", help="the Python loop only splits, and numbers no items")
    parser.add_argument("--lcm", help="the program LCM 5.3")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--kinds", nargs="+", default=["numbers", "mixed", "words"])
    parser.add_argument("--memory", default="256M")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.what == "dat":
        print_table(["MB", "read s", "command s", "Python s", "× read", "LCM s", "× command"], dat_rows(args))
    else:
        header = ["columns", "rows", "scale s", "command s", "pandas s", "× scale", "peak MB", "pandas MB"]
        print_table(header, scale_rows(args))


if __name__ == "__main__":
    main()
