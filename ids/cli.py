"""The ``ids`` command. Large libraries load only once a command runs, so ``--help`` is instant."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Sequence

import ids
from companion import commands
from companion.commands import Options, Output, add_options, given
from companion.io.files import naming

EXAMPLES = """examples:
  ids plan datasets.csv
  ids plan trace.json --usage 0.1 --plot plan.png
  ids plan trace.json --no-pin-results --keep '*.fits' --csv plan.csv

A datasets CSV has the columns dataset, storage, compute, and optionally usage, after, keep.
The command gives advice: it never deletes a file."""

ASSUMPTIONS: Options = {
    "--usage N": (float, "uses a month of each dataset with no rate of its own (default: 1)"),
    "--storage-price P": (float, "for a trace, $ a GB-month (default: 0.023)"),
    "--compute-price P": (float, "for a trace, $ a core-hour (default: 0.067)"),
    "--zero-runtime S": (float, "for a trace, the seconds that a runtime of 0 means (default: 1)"),
}
METHODS = (
    "auto (default) or brute; for a chain also shortest-path, quadratic, bounded, sqrt, linear"
)
SEARCH: Options = {
    "--method M": (str, METHODS),
    "--time-limit S": (float, "search a DAG for at most S seconds"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    purpose = "choose which datasets to store, and which to delete and regenerate"
    parser = commands.Parser(prog="ids", description=f"{purpose.capitalize()}.", epilog=EXAMPLES)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    plan = commands.add_command(subparsers, "plan", _plan, purpose, EXAMPLES)
    commands.add_input_options(plan)
    group = plan.add_argument_group("assumptions")
    add_options(group, ASSUMPTIONS)
    text = "always keep the final results (default: yes for a trace, no for a CSV file)"
    group.add_argument("--pin-results", action=BooleanOptionalAction, help=text)
    text = "always keep this name, or all that fit a pattern such as '*.bam'; repeatable"
    group.add_argument("--keep", action="append", metavar="P", help=text)
    add_options(plan.add_argument_group("search"), SEARCH)
    commands.add_output_options(plan, table="each dataset's fate", figure="the plan")
    return commands.run(parser, argv)


def _plan(arguments: Namespace) -> Output:
    from ids.io import report

    options = "usage storage_price compute_price zero_runtime pin_results keep repair encoding"
    problem = ids.read(arguments.file, **given(arguments, options))
    with naming(arguments.file), commands.progress_bar("planning") as progress:
        plan = ids.solve(problem, progress=progress, **given(arguments, "method time_limit"))
    return commands.output(
        arguments,
        summary=lambda: report.plan_summary(plan),
        record=lambda: report.plan_record(plan),
        table=plan.files.reset_index(),
        figure=plan.plot,
    )
