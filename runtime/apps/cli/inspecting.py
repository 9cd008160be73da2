"""`playgraph inspect`."""

import json
from argparse import Namespace
from pathlib import Path

import bpy

from ...core.errors import LoadError
from ..inspection.document import inspect_file
from ..inspection.text import text_lines
from .console import blender_silenced, say


def inspect(arguments: Namespace) -> None:
    if arguments.file is None and not bpy.data.filepath:
        raise LoadError("No file is open: use blender --command playgraph inspect FILE")
    with blender_silenced():
        document = inspect_file(arguments.file or Path(bpy.data.filepath), arguments.scene)
    for line in [json.dumps(document, allow_nan=False)] if arguments.json else text_lines(document):
        say(line)
