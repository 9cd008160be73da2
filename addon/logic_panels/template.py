"""The script of a new component."""

import itertools
import re
from typing import Any

import bpy

from ...runtime.session.scripts.names import RESERVED
from ...runtime.session.scripts.sources import Sources

_TEMPLATE = """\
import playgraph
from mathutils import Euler


class {name}(playgraph.Component):
    # Each of these is a field in the Components panel.
    args = {{"Turn Speed": 1.2}}

    def start(self, args):
        # Runs once, before the first update. self.object is the object, and self.game the game.
        self.turn_speed = args["Turn Speed"]

    def update(self, dt):
        # Runs every tick, which lasts dt seconds.
        self.object.world_rotation.rotate(Euler((0, 0, self.turn_speed * dt)))
"""
_MAX_STEM = 48  # Bytes. Blender cuts a name at 63.


def new_script(class_name: str) -> Any:
    """Add a text named after the class, with a number if a script or a module has that name."""
    stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", class_name).lower()
    stem, sources = stem.encode()[:_MAX_STEM].decode(errors="ignore"), Sources()
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    module = next(name for name in names if name not in RESERVED and not sources.find(name))
    text = bpy.data.texts.new(f"{module}.py")
    text.from_string(_TEMPLATE.format(name=class_name))
    return text
