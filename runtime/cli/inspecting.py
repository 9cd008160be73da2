"""`playgraph inspect`."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

import bpy

from ..errors import LoadError
from ..inspection.document import inspect_file
from ..inspection.text import text_lines
from .console import OutputError, blender_silenced, say


def inspect(arguments: Namespace) -> None:
    if arguments.file is None and not bpy.data.filepath:
        raise LoadError("No file is open: use blender --command playgraph inspect FILE")
    with blender_silenced():
        document = inspect_file(arguments.file or Path(bpy.data.filepath), arguments.scene)
    try:
        if arguments.json:
            print(json.dumps(document, allow_nan=False), flush=True)
        else:
            for line in text_lines(document):
                say(line)
    except OSError as error:
        _drop_output()
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` has had enough.
            raise OutputError(f"Cannot write the output: {error.strerror}") from None


def _drop_output() -> None:
    """Or Python would try what is left again as it exits, and complain."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())
    os.close(nowhere)
