from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from companion.viz import style
from companion.viz.dots import MOST_LINES
from companion.viz.graph import Graph, layers, rows
from companion.viz.shapes import short


def draw(labels, arcs, axes=None, **looks):
    return Graph(labels, arcs, **looks).figure(axes)


def drawn(figure, kind):
    return [artist for artist in figure.axes[0].get_children() if isinstance(artist, kind)]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.permutations(range(7)), st.sets(st.sampled_from(list(combinations(range(7), 2)))))
def test_arcs_point_to_a_later_layer_and_no_two_nodes_share_a_place(names, pairs):
    arcs = np.array([(names[a], names[b]) for a, b in sorted(pairs)], np.int64).reshape(-1, 2)
    layer = layers(7, arcs)
    assert (layer[arcs[:, 0]] < layer[arcs[:, 1]]).all()
    assert set(layer) == set(range(layer.max() + 1))
    assert len(set(zip(layer, rows(layer, arcs), strict=True))) == 7


def test_a_source_sits_just_before_its_successor():
    assert layers(4, np.array([(0, 1), (1, 3), (2, 3)])).tolist() == [0, 1, 1, 2]


def test_crossed_arcs_are_untangled():
    arcs = np.array([(0, 5), (1, 3), (2, 4)])
    row = rows(layers(6, arcs), arcs)
    assert (row[arcs[:, 0]] == row[arcs[:, 1]]).all()


@pytest.mark.parametrize("names", [list("abcde"), [f"a rather long name {n}" for n in range(5)]])
def test_each_text_lies_in_its_box_and_each_arrow_joins_its_own_two(names):
    arcs = [(0, 1), (1, 2), (2, 3), (0, 3), (0, 4)]
    figure = draw(names, arcs)
    figure.draw_without_rendering()
    boxes = [
        box.get_paths()[0].get_extents(box.get_transform()) for box in drawn(figure, PolyCollection)
    ]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    for name, text, box in zip(names, figure.axes[0].texts, boxes, strict=True):
        assert text.get_text().replace("\n", " ") == name
        assert box.count_contains(text.get_window_extent().corners()) == 4
        assert figure.bbox.count_contains(box.corners()) == 4
    for (tail, head), arrow in zip(arcs, drawn(figure, FancyArrowPatch), strict=True):
        outline = arrow.get_path().transformed(arrow.get_transform())
        path = Path(outline.vertices[outline.codes != Path.CLOSEPOLY])
        assert boxes[tail].padded(3).contains(*path.vertices[0])
        assert boxes[head].padded(3).count_contains(path.vertices)
        others = [box for node, box in enumerate(boxes) if node not in (tail, head)]
        assert not any(path.intersects_bbox(box, filled=False) for box in others)


def test_names_are_never_read_as_mathematics():
    figure = draw([r"$\oops$", ""], [(0, 1)], legend={r"$\nor this$": style.RED})
    assert rb"$\oops$" in style.render(figure, "svg")


def test_the_picture_is_the_same_every_time():
    pictures = {style.render(draw(range(4), [(3, 1), (1, 0), (3, 0)]), "svg") for _ in range(2)}
    assert len(pictures) == 1


def test_a_large_graph_is_dots_and_lines_in_their_colours():
    colours = [style.RED] + [style.GREY] * 999
    figure = draw(range(1000), [(0, leaf) for leaf in range(1, 1000)], colours=colours)
    dots = {to_hex(d.get_facecolor()[0]): d.get_offsets() for d in drawn(figure, PathCollection)}
    assert [len(dots[colour.lower()]) for colour in (style.RED, style.GREY)] == [1, 999]
    segments = np.array(drawn(figure, LineCollection)[0].get_segments())
    assert (segments[:, 0] == dots[style.RED.lower()]).all()
    assert (segments[:, 1] == dots[style.GREY.lower()]).all()
    assert not figure.axes[0].texts


def test_a_long_chain_wraps_and_stays_in_view():
    figure = draw(range(1000), list(pairwise(range(1000))))
    (dots,) = drawn(figure, PathCollection)
    assert len(set(dots.get_offsets()[:, 1])) > 5
    assert figure.axes[0].viewLim.count_contains(dots.get_offsets()) == 1000


def test_only_plain_arcs_are_thinned():
    arcs = list(combinations(range(250), 2))
    colours = [style.RED if head == tail + 1 else style.GREY for tail, head in arcs]
    plain, marked = drawn(draw(range(250), arcs, arc_colours=colours), LineCollection)
    assert len(plain.get_segments()) < 2 * MOST_LINES < 2 * len(arcs)
    assert len(marked.get_segments()) >= 249


def test_it_draws_on_given_axes():
    figure, (left, right) = style.subplots(1, 2)
    assert draw("ab", [(0, 1)], axes=right) is figure
    assert (len(left.texts), len(right.texts)) == (0, 2)


def test_a_long_name_keeps_both_ends():
    assert short("start" + "-" * 99 + "end", 11) == "start…--end"


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        draw("ab", [(0, 1), (1, 0)])
    with pytest.raises(ValueError, match="one colour for each node"):
        draw("ab", [], colours=[style.RED])
