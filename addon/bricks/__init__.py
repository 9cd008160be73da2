"""The node editor for logic bricks."""

from . import add_menu, key_picker, operators, panels

CLASSES = (*operators.CLASSES, *key_picker.CLASSES, *add_menu.CLASSES, *panels.CLASSES)
