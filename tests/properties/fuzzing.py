"""What the tests of the parsers share."""

import contextlib
import warnings

from hypothesis import strategies as st

from playgraph import PlaygraphError

any_text = st.text(st.characters(exclude_categories=()), max_size=12)


@contextlib.contextmanager
def only_clear_errors():
    """And no warning, which would be printed among the game's output."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            yield
        except PlaygraphError as error:
            (line,) = str(error).splitlines()
            assert 5 < len(line) < 600
    assert [str(each.message) for each in warned] == []


def sentences(words, forms, most=12):
    """Texts of a grammar: each "@" in a form is a word or another sentence."""

    def filled(form, parts):
        first, *rest = form.split("@")
        return first + "".join(parts[at % 3] + each for at, each in enumerate(rest))

    return st.recursive(
        st.sampled_from(words),
        lambda inner: st.builds(filled, st.sampled_from(forms), st.tuples(inner, inner, inner)),
        max_leaves=most,
    )


@st.composite
def damaged(draw, texts):
    """As it is, or with a piece replaced, or with a piece repeated very often."""
    text = draw(texts)
    start = draw(st.integers(0, len(text)))
    piece = text[start : start + draw(st.integers(0, 4))]
    counts = st.sampled_from([1, 1, 1, 0, 40, 120, 240, 5000])
    new = draw(counts.map(lambda count: piece * count) | any_text)
    return text[:start] + new + text[start + len(piece) :]
