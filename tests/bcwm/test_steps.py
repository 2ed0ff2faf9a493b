"""What the chapters on the paper's algorithms draw with: brute force, and the frames of Alg. 6."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bcwm
from bcwm.examples import every_plan, trap_example
from bcwm.paper.mawmem import mawmem
from bcwm.paper.trace import traced
from bcwm.plot.steps import FAULT, mapping_frames
from companion.viz.shapes import Boxes
from companion.viz.style import PALE
from tests.bcwm.oracles import outcomes, problems


def frames(problem, deadline):
    steps = traced(mawmem, problem.dag, problem.tables, deadline)[1]
    return mapping_frames(problem, deadline, steps)


def faults(picture):
    """The start, end and row of each bar that marks a fault."""
    bars = [s.corners[0] for s in picture.shapes if isinstance(s, Boxes) and s.colour == FAULT]
    return [(x0, x1, round((y0 + y1) / 2)) for x0, y0, x1, y1 in bars]


@given(problems())
def test_every_plan_agrees_with_the_oracle(problem):
    assert sorted(zip(*every_plan(problem), strict=True)) == sorted(outcomes(problem))


def test_brute_force_refuses_a_large_workflow():
    with pytest.raises(ValueError, match="brute force takes up to"):
        every_plan(bcwm.generate(30))


@settings(max_examples=25)
@given(problems(6), st.integers(0, 40))
def test_frames_hold_still_and_mark_a_fault_just_when_they_name_one(problem, deadline):
    shown = frames(problem, deadline)
    assert len({(picture.x, picture.y) for picture, _ in shown}) == 1
    for picture, caption in shown:
        assert bool(faults(picture)) == bool(re.search("is cut|is late|cancelled", caption))
        drawn = {shape.colour for shape in picture.shapes if isinstance(shape, Boxes)}
        assert drawn - {PALE} == set(picture.key.values()) - {PALE}  # a window may be empty


def test_a_cut_shows_the_hours_that_its_caption_speaks_of():
    trap = trap_example()
    shown = frames(trap, 13)
    cuts = [faults(picture) for picture, caption in shown if "is cut" in caption]
    row = trap.jobs.index
    assert cuts == [[(6, 7, row("a"))], [(6, 10, row("c"))], [(11, 12, row("f"))]]
    assert all(one.svg() != two.svg() for (one, _), (two, _) in pairwise(shown))
