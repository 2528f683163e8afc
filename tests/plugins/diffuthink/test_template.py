import pytest
from hypothesis import given
from hypothesis import strategies as st

from jumpscope.kit.template import Piece, bracketed, join, masked, punched, retyped, split, to_bytes

PIECES = st.lists(st.builds(Piece, st.sampled_from("a~\\é😀\n"), st.booleans()), max_size=10)


@pytest.mark.parametrize(
    ("template", "expected"),
    [("a~", [97, -1]), (r"\~", [126]), (r"\\~", [92, -1]), (r"\n", [92, 110]), ("é", [195, 169])],
)
def test_escapes(template, expected):
    assert to_bytes(template, -1) == expected


@given(PIECES)
def test_a_template_spells_its_pieces(pieces):
    expected = [-1 if p.hidden else byte for p in pieces for byte in p.character.encode()]
    assert to_bytes(join(pieces), -1) == expected


@given(PIECES, PIECES)
def test_retyping_gives_what_was_typed(old, new):
    assert join(retyped(old, join(new))) == join(new)
    assert retyped(old, join(old)) == old


def test_holes_remember_their_text_across_an_edit():
    pieces = retyped(bracketed("[Zoë] and [Al]"), "~~~~ or ~~")
    assert pieces == bracketed("[Zoë] or [Al]")
    assert join(punched(pieces, range(3))) == "Zoë or ~~"
    assert join(punched(pieces, range(2, 5))) == "~~~~~~r ~~"
    assert retyped(pieces, "Something else ~~") == split("Something else ~~")


def test_more_noise_only_adds_holes():
    pieces = split("abcdefghi~")
    holes = [{n for n, p in enumerate(masked(pieces, x, 0)) if p.hidden} for x in (0, 0.3, 0.7, 1)]
    assert list(map(len, holes)) == [1, 3, 7, 10]
    assert {9} == holes[0] < holes[1] < holes[2]
