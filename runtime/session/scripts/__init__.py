"""Finding a game's scripts, importing them for one play, and reading them without running them."""

from .arguments import component_arguments, unfit_arguments
from .fields import reload_fields
from .game_folder import converted_copy, keep_game_folder
from .modules import Modules
from .reading import Description, Reader
from .sources import SourceLine, expand_path

__all__ = [
    "Description",
    "Modules",
    "Reader",
    "SourceLine",
    "component_arguments",
    "converted_copy",
    "expand_path",
    "keep_game_folder",
    "reload_fields",
    "unfit_arguments",
]
