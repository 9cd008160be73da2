"""A saved game comes back as it was, and any other file is read or refused clearly."""

import json
import re
from pathlib import Path

import pytest
from fuzzing import any_text, damaged, only_clear_errors
from hypothesis import example, given
from hypothesis import strategies as st
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from playgraph import InvalidValueError, LoadError
from playgraph.runtime.session.save_game import content_of, data_of

TAGS = ["$tuple", "$set", "$frozenset", "$dict", "$float", "$bytes"]
TAGS += ["$Vector", "$Color", "$Quaternion", "$Euler", "$Matrix"]
# JSON cannot tell the two halves of a surrogate pair from the character that they make.
texts = st.sampled_from(TAGS) | any_text.filter(
    lambda text: not re.search("[\ud800-\udbff][\udc00-\udfff]", text)
)
plain = st.none() | st.booleans() | st.integers() | st.floats() | texts


def numbers(count):
    return st.tuples(*[st.floats(width=32)] * count)


maths = st.one_of(
    st.builds(Vector, numbers(2) | numbers(5)),
    st.builds(Color, numbers(3)),
    st.builds(Quaternion, numbers(4)),
    st.builds(Euler, numbers(3), st.sampled_from(["XYZ", "ZXY"])),
    st.builds(Matrix, st.tuples(numbers(3), numbers(3))),
)
keys = st.recursive(
    plain | st.binary(max_size=4) | maths.map(lambda value: value.freeze()),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=2),
    max_leaves=3,
)
values = st.recursive(
    keys | maths | st.sets(keys, max_size=2),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
documents = st.recursive(
    plain | st.sampled_from([[1, 2], [1, 2, 3], [1, 2, 3, 4], [1, 2, 3, "XYZ"], "inf", 10**400]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=1),
    max_leaves=8,
).map(lambda value: file_of(json.dumps(value)))


def file_of(value, version=1):
    return f'{{"format": "playgraph-save", "version": {version}, "data": {{"key": {value}}}}}'


def load(content):
    return data_of(content, Path("game.save.json"))


def exactly(value):
    """Unlike ==, this tells 1 from True and 0.0 from -0.0, and finds NaN equal to itself."""
    if isinstance(value, Matrix | Vector | Color | Quaternion | Euler):
        parts = [exactly(each) for each in value.copy()] + [getattr(value, "order", "")]
    elif isinstance(value, dict | list | tuple | set | frozenset):
        parts = list(map(exactly, value.items() if isinstance(value, dict) else value))
    else:
        return repr(value)
    return f"{type(value).__name__}{sorted(parts) if isinstance(value, set | frozenset) else parts}"


@given(st.dictionaries(keys, values, max_size=3))
def test_what_is_saved_comes_back(data):
    assert exactly(load(content_of(data))) == exactly(data)


@given(damaged(documents), st.sampled_from(["utf-8", "utf-8", "utf-16", "cp1252"]))
@example(file_of('{"$set": [' + '{"$tuple": [' * 400 + "]}" * 401), "utf-8")
@example(file_of(1, version='"' + "9" * 999 + '"'), "utf-8")
@example(file_of('{"$float": "' + "x" * 999 + '"}'), "utf-8")
def test_any_file(text, encoding):
    with only_clear_errors():
        assert isinstance(load(text.encode(encoding, "replace")), dict)


@pytest.mark.parametrize(
    "value",
    [
        '{"$tuple": "ab"}',
        '{"$set": {"a": 1}}',
        '{"$dict": ["ab"]}',
        '{"$float": true}',
        '{"$Euler": {}}',
        '{"$Euler": [1, 2, 3, "XYZ", 5]}',
        '{"$Quaternion": [1, 2, 3]}',
    ],
)
def test_a_wrapper_with_the_wrong_content_is_not_guessed_at(value):
    with pytest.raises(LoadError, match=re.escape(f"damaged: its {value.split(chr(34))[1]} ")):
        load(file_of(value).encode())


@pytest.mark.parametrize("version", ["0", "-1", "0.5", "NaN", "true"])
def test_a_version_that_never_was_is_refused(version):
    with pytest.raises(LoadError, match="damaged: its version"):
        load(file_of(1, version).encode())


@pytest.mark.parametrize("data", [{"score": 10**5000}, {"score": {10**5000: 1}}], ids="ab")
def test_a_number_too_long_for_python_to_read_is_not_saved(data):
    with pytest.raises(InvalidValueError, match=r"globalDict\['score'\].* too many digits"):
        content_of(data)
