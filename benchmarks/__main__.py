"""`python -m benchmarks [name ...]`: each benchmark prints its figures as Markdown tables."""

import argparse
from importlib import import_module

BENCHMARKS = [
    *("fresh", "accuracy", "rules", "coverage"),
    *("speed", "shapes", "caps", "events", "export", "cluster"),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="name", help=f"of {', '.join(BENCHMARKS)}")
    for name in parser.parse_args().names or BENCHMARKS[:-1]:  # the last needs Spark
        import_module(f"benchmarks.{name}").main()
