"""Every number that steers the solvers. None of them can make a plan or a bound wrong."""

from typing import NamedTuple

GROW, SHRINK = 1.2, 0.5  # of a step of the flow, while its direction holds and when it turns
LEAST_STEP, LEAST_SHARE = 1e-3, 1e-9  # so that any share of the flow can come back


class Tuning(NamedTuple):
    """*Work* is counted, not timed, so that a run repeats. Its unit is roughly a second."""

    # How much to do.
    gap: float = 0.0025  # a plan that is proven this close to optimal is good enough
    edges: tuple[float, ...] = (100, 1_000, 10_000, 10**6)  # a core of this size ...
    work: tuple[float, ...] = (0.25, 0.6, 3.2, 10.0)  # ... gets this much work,
    extra_work: float = 4.0  # and this as well while the cells prove far more than the flow,
    small: int = 500  # or while a core of up to this many edges ...
    wide_gap: float = 0.01  # ... has a wider gap than this
    first_work: float = 3e-3  # in the first turn, ...
    edge_work: float = 6e-5  # ... and this for each edge; it doubles with every turn
    long_work: float = 0.02  # a small core that took longer goes on diving for as long again
    few_bits: tuple[int, int] = (14, 17)  # try all plans up to 2 ** so many: alone, and times edges
    tiny_bits: float = 80  # a core of up to 2 ** this many plans ...
    tiny_work: float = 0.03  # ... gets this much work for an exact answer

    # Merging.
    most_pairs: int = 2**18  # of plans, in one merge in series
    all_pairs: int = 2**22  # in all merges, after which only those ...
    few_pairs: int = 2**11  # ... of this many are made
    short_bits: float = 9  # with up to 2 ** this many plans, a pipeline too has them all tried
    undecided: tuple[int, ...] = (12, 24, 48, 96, 400)  # jobs of a pipeline, in turn, ...
    most_undecided: int = 2000  # ... and at most

    # The flow.
    flow_sweeps: tuple[int, ...] = (40, 400)  # in the first turns
    flow_batch: int = 2**27  # options that are swept between two looks at the clock
    blur: tuple[float, float] = (0.5, 0.02)  # of prices: a part that fades, and one that stays
    stretches: tuple[float, ...] = (1, 1.004, 1.016, 1.05, 1.16, 1.5, 2.5, 5, 40)  # of its times

    # Dives.
    dive_cells: tuple[int, ...] = (128, 64, 64, 16)  # in a window, for each size in `edges`
    dive_share: float = 0.25  # of their usual work, while proofs pay
    dive_narrowing: tuple[float, ...] = (1,) * 4 + (0.7,) * 12  # the share kept before each sweep
    spread: tuple[float, float] = (-2.7, 1)  # a first margin is 2 ** this many durations of an edge

    # Proofs.
    proof_cells: tuple[int, ...] = (128, 512, 2048)  # in a window, turn by turn
    all_cells: int = 2**22  # over all edges, and ...
    stack_cells: int = 2**25  # ... over all open branches, which limits the memory
    most_splits: int = 60  # on the way to one branch
    stall: float = 0.03  # stop sweeping when a sweep gains less than this share of what is missing
    proof_narrowing: tuple[float, ...] = (1,) + (0.5,) * 7  # of the dive into a proof's windows
    walk_bits: float = 300  # a core of up to 2 ** this many plans is then walked, ...
    walk_steps: int = 100_000  # ... for this many steps
    concession: float = 1 / 3  # after a failure, ask for a gap this much nearer to the present one


DEFAULT = Tuning()
# A gap of 1% does not show in a plot.
CURVE = Tuning(gap=0.01, work=(0.03, 0.1, 0.5, 2), extra_work=0.1, few_bits=(20, 25), tiny_bits=0)
BEFORE_MILP = Tuning(extra_work=0, tiny_bits=200)
# A second, short branch and bound makes `exact`'s plan cheaper, on all but large problems.
THRIFT_NODES, THRIFT_OPTIONS = 50, 5_000
