"""From the ways to run each job to its table, and from a row of that table back to VMs."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from bcwm.cloud import Billing, Catalog
from bcwm.core.arrays import Tables
from bcwm.core.tables import undominated
from bcwm.job import PACKED, Jobs, all_options
from bcwm.runs import Runs, ways_to_run
from companion.arrays import Ints
from companion.io.numerals import written


class Placement(NamedTuple):
    """What lies behind the rows of a problem's tables. Only a trace has ``runs``."""

    jobs: Jobs
    catalog: Catalog
    billing: Billing
    tasks: Ints
    vm_class: Ints
    vm: Ints
    runs: Runs | None

    def rented(self, rows: Ints, jobs: Ints) -> list[dict[str, int]]:
        """How many VMs of each type these rows take, given the job to which each belongs."""
        pack = cache(lambda *need: self.catalog.pack(*need)[1])
        return [
            pack(self.catalog.classes[self.vm_class[row]], self.tasks[row], self.jobs.memory[job])
            if self.vm[row] == PACKED
            else {self.catalog.names[self.vm[row]]: 1}
            for row, job in zip(rows, jobs, strict=True)
        ]


def priced(
    names: Sequence[Hashable], jobs: Jobs | Runs, catalog: Catalog, billing: Billing
) -> tuple[Tables, Placement]:
    """Each job's time-expense table: the paper's ``bldTET``."""
    runs = None
    if isinstance(jobs, Runs):
        runs, options = jobs, ways_to_run(jobs, catalog)
        jobs = runs.as_jobs(catalog)
    else:
        options = all_options(jobs, catalog.machines, catalog.speeds)
    for job in np.flatnonzero(np.diff(options.first) == 0)[:1]:
        needed = written(jobs.memory[job], 4)
        raise ValueError(f"no VM type can run job {names[job]!r}: a task needs {needed} GB")
    expense = options.price * billing.hours(options.time)
    tables, kept = undominated(options.first, options.time, expense)
    chosen = options.tasks[kept], options.vm_class[kept], options.vm[kept]
    return tables, Placement(jobs, catalog, billing, *chosen, runs)
