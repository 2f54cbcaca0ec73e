"""`python -m crosstone.bench NAME --data DIR --out DIR [--quick]`."""

import argparse
from pathlib import Path

from crosstone.bench.harness import BENCHMARKS, run_benchmark

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name", choices=BENCHMARKS)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--quick", action="store_true")
    for table in run_benchmark(**vars(parser.parse_args())):
        print(table.to_markdown())
