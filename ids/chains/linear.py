"""Linear time: of all the leaves, keep only those on the lower envelope.

A leaf with cost ``C`` and regeneration cost ``R`` is the line ``C + R u`` in the usage ``u`` that
is still to come. The lines on the envelope wait in a queue, oldest and cheapest at the front.
No sum is found as the difference of two running totals, which would lose the small costs.
"""

from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import NDArray

from companion.steps import Step, note
from ids.chains.backtrack import Priors
from ids.chains.stretches import EMPTY, Stretch, join, single
from ids.core.arrays import Chain

DRIFT = 256  # places that the queue may move along its array before it is brought back

Queue = NDArray[np.void]
LEAF = np.dtype(
    [
        ("dataset", "i8"),  # the last one that the leaf stores
        ("born", "f8"),  # its cost at that dataset's level
        ("C", "f8"),  # C and R: its line at the last checkpoint, if it was born by then
        ("R", "f8"),
        # Its link: the stretch from the leaf before it in the queue to this one.
        *((part, "f8") for part in ("Y", "V", "W", "Y_lost", "V_lost", "W_lost")),
    ]
)


def sweep(chain: Chain, fresh: Queue | None = None) -> Priors:
    """For each level ``j``, the last stored dataset of a best plan for ``d_0 .. d_j``."""
    x, y, v, pinned = chain
    last_stored = np.zeros(len(x), np.int32)
    queue = new_queue(len(x)) if fresh is None else fresh  # `solve` brings its own, for speed
    front = marked = back = 0  # the leaves up to `marked` saw the last checkpoint
    least, since = 0.0, EMPTY  # the front's cost, and the stretch since the checkpoint
    for j in range(1, len(x)):
        born, link = least + x[j], single(y[j], v[j])
        since = join(since, link)

        # The leaf that stores d_j joins at the back, in place of those that it hides.
        while back > front and hidden(queue[back - 1], queue[back], born, link):
            link = join(link_of(queue[back]), link)
            back -= 1
        marked, back = min(marked, back), back + 1
        set_leaf(queue[back], j, born, link)

        # Remove the front once the leaf behind it is no dearer.
        least = cost_now(queue[front], since)
        while front + 1 < back:
            if marked == front:
                front, back = checkpoint(queue, front, back)
                marked, least, since = back, queue[front]["C"], EMPTY
            second = cost_now(queue[front + 1], since)
            if second > least:
                break
            front, least = front + 1, second

        if pinned[j] or queue[back]["born"] <= least:  # no other leaf is left: start afresh
            front = marked = back = 0
            least, since = 0.0, EMPTY
            set_leaf(queue[0], j, 0.0, EMPTY)
        last_stored[j] = queue[front]["dataset"]
        note(level=j, oldest=last_stored[j], leaves=back - front + 1)
    return last_stored


def hidden(a: Any, b: Any, born: float, link: Stretch) -> bool:
    """Whether ``b`` is nowhere below both ``a`` and a new leaf, which is ``link`` after ``b``."""
    Y, W = b["Y"] + link.Y, b["W"] + link.W + b["Y"] * link.V  # from `a` to the new leaf
    if Y == 0:
        return True
    # Shares of Y, since a product of two costs could underflow.
    return b["born"] + link.W >= (a["born"] + W) * (link.Y / Y) + born * (b["Y"] / Y)


def cost_now(leaf: Any, since: Stretch) -> float:
    """The cost of a leaf that saw the checkpoint, given the stretch since then."""
    return leaf["C"] + leaf["R"] * since.V + since.W


def checkpoint(queue: Queue, front: int, back: int) -> tuple[int, int]:
    """Bring every leaf's line up to the newest level, and return the queue's new two ends."""
    paid, after = queue[front]["born"], EMPTY  # what all have paid can be forgotten
    for k in range(back, front - 1, -1):
        leaf = queue[k]
        leaf["born"] -= paid
        leaf["C"], leaf["R"] = leaf["born"] + after.W, after.Y
        after = join(link_of(leaf), after)
    if front < DRIFT:
        return front, back
    for k in range(front, back + 1):  # slide the queue back along its array, to spare memory
        queue[k - front] = queue[k]
    return 0, back - front


def new_queue(room: int) -> Queue:
    """A queue that holds the root of the tree. Its room costs no memory until it is written."""
    queue = np.empty(room, LEAF)
    set_leaf(queue[0], 0, 0.0, EMPTY)
    return queue


def set_leaf(leaf: Any, dataset: int, born: float, link: Stretch) -> None:
    """Write a new leaf into its place in the queue."""
    leaf["dataset"], leaf["born"], leaf["C"], leaf["R"] = dataset, born, born, 0.0
    leaf["Y"], leaf["V"], leaf["W"] = link.Y, link.V, link.W
    leaf["Y_lost"], leaf["V_lost"], leaf["W_lost"] = link.lost


def link_of(leaf: Any) -> Stretch:
    """The stretch from the leaf before this one in the queue up to this one."""
    lost = leaf["Y_lost"], leaf["V_lost"], leaf["W_lost"]
    return Stretch(leaf["Y"], leaf["V"], leaf["W"], lost)


def queues_of(steps: list[Step]) -> list[list[int]]:
    """From the steps of ``sweep``, the leaves in the queue at each level."""
    queues = [[0]]
    for step in steps:
        waiting = queues[-1][bisect_left(queues[-1], step.oldest) :]
        queues.append([*waiting[: step.leaves - 1], step.level])
    return queues
