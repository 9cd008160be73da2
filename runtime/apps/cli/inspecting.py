"""`playgraph inspect`."""

import json
from argparse import Namespace

from ..inspection.document import inspect_file
from ..inspection.text import text_lines
from .console import blender_silenced, say
from .output import source_path


def inspect(arguments: Namespace) -> None:
    path = source_path(arguments.file, "blender --command playgraph inspect FILE")
    with blender_silenced():
        document = inspect_file(path, arguments.scene)
    for line in [json.dumps(document, allow_nan=False)] if arguments.json else text_lines(document):
        say(line)
