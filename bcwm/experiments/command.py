"""``bcwm reproduce``. The heavy imports wait until it runs, so that ``--help`` is instant."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument(
        "figures",
        nargs="*",
        metavar="FIGURE",
        help="the paper's 2a, 2b, 3 to 11 or table-v, or our barriers, readings, ablation "
        "or depth (default: all)",
    )
    parser.add_argument(
        "--runs", type=int, default=1000, metavar="N", help="instances a point (default: 1000)"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("_build/reproduce"),
        metavar="DIR",
        help="folder for the results; an interrupted run resumes from it (default: %(default)s)",
    )
    parser.add_argument(
        "--format", choices=["png", "pdf", "svg"], default="png", help="of figures (default: png)"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help="processes (default: up to one a core)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: argparse.Namespace) -> None:
    """Run the experiments behind the figures, and print the path of each file written."""
    from bcwm.experiments.engine import Engine
    from bcwm.experiments.reproduce import reproduce

    output = arguments.output
    engine = Engine(arguments.workers, arguments.scheduler, output / "checkpoints", progress=True)
    for path in reproduce(arguments.figures, output, arguments.runs, engine, arguments.format):
        print(path, flush=True)
