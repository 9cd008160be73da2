"""The Components, Game Properties and Logic Bricks panels."""

from .. import bricks
from . import component_operators, component_panel, property_operators, property_panel, text_editor

CLASSES = (
    *text_editor.CLASSES,
    *component_operators.CLASSES,
    *component_panel.CLASSES,
    *property_operators.CLASSES,
    *property_panel.CLASSES,
    *bricks.CLASSES,
)
