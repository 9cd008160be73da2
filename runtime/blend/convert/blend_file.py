"""Opening a .blend. It is checked first, because a failed open has already ended any open game."""

import contextlib
import io
import os
import re
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.errors import InternalError, LoadError, PlaygraphError
from ..versions import blender_version, can_open, is_newer
from .compression import NoZstdError, read_ends
from .drivers import disable_python_drivers
from .temporary_ids import sweep

_HEADER = re.compile(rb"BLENDER(?:[-_][vV](\d)(\d\d)|\d\d-\d\d[vV](\d\d)(\d\d))")
# The last block, which is empty. Blender stops reading there, so padding may follow it.
_END_MARK = b"ENDB\0\0\0\0"


def open_blend(
    path: Path, run_scripts: bool, recovered_from: Path | None = None, keeps_changes: bool = True
) -> None:
    """Open a file. Without `run_scripts` none of its Python runs, now or later, nor a driver's.

    `recovered_from` is a copy to read in its place, which holds the path that it is to have.
    """
    version = check_blend(path)
    if keeps_changes and bpy.data.is_dirty and not bpy.app.background:
        raise LoadError(
            f"Opening {path} would lose this Blender's unsaved changes: save them first"
        )
    # Blender evaluates the file as it opens it, just after these handlers, and so may any of them.
    handlers = bpy.app.handlers.load_post
    handler = persistent(lambda *_: run_scripts or disable_python_drivers())
    handlers.insert(0, handler)
    try:
        if recovered_from:
            with contextlib.redirect_stdout(io.StringIO()):  # It warns that there are no screens.
                bpy.ops.wm.recover_auto_save(filepath=str(recovered_from), use_scripts=run_scripts)
        else:
            bpy.ops.wm.open_mainfile(
                filepath=str(path.absolute()), load_ui=False, use_scripts=run_scripts
            )
    except RuntimeError as error:
        raise _refused(path, version, error) from None
    finally:
        handlers.remove(handler)
    sweep()


def link_from(
    path: Path, kinds: dict[str, str | None], copy: Path | None = None
) -> dict[str, list[Any]]:
    """Link a file's data-blocks, by their list in `bpy.data`: the one of that name, or else all.

    None is evaluated. `copy` is a file to read in its place.
    """
    version = check_blend(path)
    if bpy.data.filepath and path.resolve() == Path(bpy.data.filepath).resolve():
        raise LoadError(f"Cannot load {path} as a library: it is the file that is open")
    try:
        libraries: Any = bpy.data.libraries
        with libraries.load(str(copy or path.resolve()), link=True) as (offered, wanted):
            for kind, name in kinds.items():
                setattr(wanted, kind, [n for n in getattr(offered, kind) if name in (n, None)])
    except (OSError, RuntimeError) as error:
        raise _refused(path, version, error) from None
    return {kind: list(filter(None, getattr(wanted, kind))) for kind in kinds}


def path_of(block: Any) -> Path:
    """The file of a library, or of a local image or the like."""
    return Path(os.path.normpath(bpy.path.abspath(block.filepath.replace("\\", "/"))))


@contextlib.contextmanager
def reading_contents(file: Path | str) -> Iterator[None]:
    """Turn an unexpected error in reading a file into a `LoadError` or an `InternalError`.

    Blender opens some damaged files, and whatever reads one has to name the damage that it meets.
    Only a broken string is named here, since bpy raises on reading any. The rest are our own bugs.
    """
    try:
        yield
    except (PlaygraphError, OSError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        text = error.object[:60].decode(errors="backslashreplace")
        cause = _with_notes(f'the string "{text}" is not UTF-8', error)
        raise LoadError(f"{file} is damaged: {cause}") from error
    except Exception as error:
        cause = _with_notes(f"{type(error).__name__}: {error}", error)
        raise InternalError(
            f"A bug in Playgraph stopped it from loading {file}: {cause}, at {_place_of(error)}"
        ) from error


def note_object(error: Exception, obj: Any) -> None:
    """Note on an error the object that was being read, for `reading_contents` to tell."""
    error.add_note(f'(in the object "{obj.name}")')


def _with_notes(text: str, error: Exception) -> str:
    return " ".join([*text.splitlines(), *getattr(error, "__notes__", ())])


def _place_of(error: Exception) -> str:
    """The innermost line of ours that an error passed through."""
    runtime = Path(__file__).parents[2]
    frames = traceback.extract_tb(error.__traceback__)
    last = [each for each in frames if Path(each.filename).is_relative_to(runtime)][-1]
    return f"{Path(last.filename).relative_to(runtime.parent).as_posix()}:{last.lineno}"


def check_blend(path: Path) -> tuple[int, int]:
    """Refuse a file that cannot be opened, or return the version of Blender that saved it."""
    try:
        head, tail = read_ends(path)
    except NoZstdError:  # Blender can open it all the same.
        return 0, 0
    except OSError as error:
        raise LoadError(f"Cannot open {path}: {error.strerror or error}") from None
    header = _HEADER.match(head)
    if header is None and not b"BLENDER".startswith(head[:7]):
        raise LoadError(f"{path} is not a .blend file")
    if header:
        major, minor = (int(number) for number in header.groups() if number)
        if not can_open((major, minor)):
            raise _too_new(path, (major, minor))
    if header is None or _END_MARK not in tail:
        raise LoadError(f"{path} is truncated or damaged; a .blend1 beside it may be whole")
    return major, minor


def _refused(path: Path, version: tuple[int, int], error: Exception) -> LoadError:
    if is_newer(version):
        return _too_new(path, version)
    cause = str(error).strip().splitlines()[-1].removeprefix("Error: ")
    return LoadError(f"{path} is damaged: {cause}")


def _too_new(path: Path, version: tuple[int, int]) -> LoadError:
    saved, ours = "{}.{}".format(*version), blender_version()
    return LoadError(f"{path} is too new: Blender {saved} saved it, and this is Blender {ours}")
