"""Time pandas_fe beside its peers, and print a Markdown table."""

import argparse
import pkgutil
from importlib import import_module

from benchmarks import harness, races

groups = [module.name for module in pkgutil.iter_modules(races.__path__)]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", help=f"any of {', '.join(groups)}; all by default")
parser.add_argument("-k", default="", metavar="TEXT", help="only the rows whose work has this text")
options = parser.parse_args()
if unknown := set(options.groups) - set(groups):
    parser.error(f"no such group: {', '.join(unknown)}")

for row in (harness.HEADINGS, ["---"] * len(harness.HEADINGS)):
    print("|", " | ".join(row), "|")
for group in options.groups or groups:
    for race in import_module(f"benchmarks.races.{group}").races():
        if options.k in race.work:
            print("|", " | ".join(harness.run(race)), "|", flush=True)
