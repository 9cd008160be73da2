"""The Python that an old engine's scripts were written in: its syntax, operators and modules."""

from .library import PREFIX, old_module, old_name
from .rewriting import compile_old
from .syntax import decoded, parse_old

__all__ = ["PREFIX", "compile_old", "decoded", "old_module", "old_name", "parse_old"]
