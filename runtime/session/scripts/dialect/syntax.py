"""Parses sources that Python took up to 3.6, or only on Windows."""

import ast
import codecs
import io
import itertools
import tokenize
import warnings
from importlib.util import decode_source
from typing import Any

# `asynchronous` is what UPBGE renamed LibLoad's keyword to.
_RENAMED = {"async": "asynchronous", "await": "await_"}


def _as_windows(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


OR_WINDOWS = "playgraph.cp1252"  # As `errors`: bytes that are not UTF-8 are Western Windows'.
codecs.register_error(OR_WINDOWS, _as_windows)


def decoded(source: str | bytes) -> str:
    if isinstance(source, bytes):
        try:
            return decode_source(source)
        except (SyntaxError, UnicodeDecodeError):
            return source.decode("utf-8-sig", OR_WINDOWS).replace("\r\n", "\n")
    return source


def parse_old(source: str | bytes, path: str = "<unknown>", mode: str = "exec") -> Any:
    text = decoded(source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of escapes such as "C:\Games", which still work.
        try:
            return ast.parse(text, path, mode)
        except SyntaxError:
            if (renamed := _without_new_keywords(text)) == text:
                raise
        return ast.parse(renamed, path, mode)


def _without_new_keywords(text: str) -> str:
    """Rename `async` and `await` where they are names."""
    lines = io.StringIO(text).readlines()
    try:
        tokens = list(tokenize.generate_tokens(iter(lines).__next__))
    except (SyntaxError, tokenize.TokenError):
        return text
    pairs = list(itertools.pairwise(tokens))
    has_coroutines = any((a.string, b.string) == ("async", "def") for a, b in pairs)
    for token, following in reversed(pairs):
        is_keyword = token.string == "await" or following.string in ("def", "for", "with")
        if token.string in _RENAMED and not (has_coroutines and is_keyword):
            (row, start), (_, end) = token.start, token.end
            lines[row - 1] = lines[row - 1][:start] + _RENAMED[token.string] + lines[row - 1][end:]
    return "".join(lines)
