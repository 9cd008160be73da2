"""The UI's fonts and images. They are copied out of Blender's data, and so can outlive it."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import blf
import numpy as np
from numpy.typing import NDArray

from ...blend.convert.temporary_ids import is_valid
from ...core.errors import InvalidValueError, LoadError, NotFoundError
from ...core.maths.srgb import encoded
from ...core.wording import suggestion
from ..scripts.paths import found_path

if TYPE_CHECKING:
    from ..session import Session

Pixels = NDArray[np.uint8]  # (height, width, 4) from the top: sRGB, with straight alpha.
_BUILT_IN = "<builtin>"  # The path of Blender's own font data-block.


class Font:
    """A private copy of a font, so that neither preferences nor scripts change its measurements."""

    def __init__(self, name: str, path: Path) -> None:
        self.path, self._id = str(path), blf.load(str(path))
        if self._id < 0:
            raise LoadError(f"The font {name!r} is not a font that Blender can read")

    def select(self, size: int) -> int:
        """Set its size in pixels, and return its number for `blf`."""
        if not blf.dimensions(self._id, "M")[0]:  # A change of text preferences unloads all fonts.
            self._id = blf.load(self.path)
        blf.size(self._id, size)
        return self._id


class Picture:
    """An image's pixels."""

    def __init__(self, pixels: Pixels) -> None:
        self.height, self.width = pixels.shape[:2]
        self._mipmaps = [pixels]

    def mipmap(self, width: int, height: int) -> Pixels:
        """The smallest halving that has at least that size, and so can be sampled bilinearly."""
        level = max(0, min(self.width // width, self.height // height).bit_length() - 1)
        while len(self._mipmaps) <= level:
            self._mipmaps.append(_halved(self._mipmaps[-1]))
        return self._mipmaps[level]


class Assets:
    """Reads each font and image once. Either is a data-block, its name, or a path."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._fonts: dict[int | str, Font] = {}
        self._pictures: dict[int | str, Picture] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def font(self, given: Any) -> Font:
        """None is the font of Blender's interface."""
        found = None if given is None else self._find(given, "font", bpy.types.VectorFont)
        if found is None or getattr(found, "filepath", "") == _BUILT_IN:
            utils: Any = bpy.utils
            found = str(Path(utils.system_resource("DATAFILES", path="fonts"), "Inter.woff2"))
        if (key := getattr(found, "session_uid", found)) not in self._fonts:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="playgraph-fonts-")
            copy = Path(self._folder.name, str(len(self._fonts)))
            copy.write_bytes(_font_file(found))
            self._fonts[key] = Font(getattr(found, "name", found), copy)
        return self._fonts[key]

    def picture(self, given: Any) -> Picture:
        found = self._find(given, "image", bpy.types.Image)
        if (key := getattr(found, "session_uid", found)) not in self._pictures:
            image = bpy.data.images.load(found) if isinstance(found, str) else found
            try:
                self._pictures[key] = Picture(_pixels(image))
            finally:
                if image is not found:
                    bpy.data.batch_remove([image])
        return self._pictures[key]

    def close(self) -> None:
        for font in self._fonts.values():
            blf.unload(font.path)
        if self._folder:
            self._folder.cleanup()
        self._fonts, self._pictures, self._folder = {}, {}, None

    def _find(self, given: Any, noun: str, kind: type) -> Any:
        """The data-block that is meant, or else the path of the file."""
        if isinstance(given, kind):
            if not is_valid(given):
                raise NotFoundError(f"The {noun} that was given has been removed from the file")
            return given
        if not isinstance(given, str | os.PathLike):
            raise InvalidValueError(f"The {noun} must be a name or a path, not {given!r:.80}")
        name, blocks = os.fspath(given), getattr(bpy.data, f"{noun}s")
        if found := [each for each in blocks if each.name == name]:
            started = self._session.started  # Another file's level means its own.
            own = [each for each in found if started and each.library in started.file.libraries]
            return (own or found)[0]
        path = self._session.full_path(name) if name.isprintable() else ""
        if not os.path.isfile(path):  # noqa: PTH113  (`Path` raises for a name that is too long.)
            hint = suggestion(name, blocks.keys())
            raise NotFoundError(f"There is no {noun} or file {name!r:.200}{hint}")
        if not os.access(path, os.R_OK):
            raise LoadError(f"The {noun} {name!r} cannot be read: permission denied")
        return str(Path(path).resolve())


def _font_file(font: Any) -> bytes:
    if isinstance(font, str):
        return Path(font).read_bytes()
    if font.packed_file:
        return bytes(font.packed_file.data)
    path = found_path(bpy.path.abspath(font.filepath, library=font.library))
    try:
        return Path(path).read_bytes()
    except OSError as error:
        message = f"The font {font.name!r} cannot be read from {path!r}: {error.strerror}"
        raise LoadError(message) from None


def _pixels(image: Any) -> Pixels:
    width, height = image.size
    if not width * height:
        raise LoadError(f"The image {image.name!r} cannot be read from {image.filepath!r}")
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    if image.channels < 4:
        colour = np.broadcast_to(values, (height, width, 3))
        values = np.dstack([colour, np.ones((height, width), np.float32)])
    if image.is_float:  # Linear and premultiplied.
        values = np.nan_to_num(values)
        values[..., :3] = encoded(values[..., :3] / np.maximum(values[..., 3:], 1e-6))
    return np.asarray(values[::-1].clip(0, 1) * 255 + 0.5, np.uint8)


def _halved(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    blocks = pixels[: 2 * height, : 2 * width].reshape(height, 2, width, 2, 4).astype(np.float32)
    blocks[..., :3] *= blocks[..., 3:]  # The colour of a clear pixel must not show.
    sums = blocks.sum((1, 3))
    sums[..., :3] /= np.maximum(sums[..., 3:], 1)
    sums[..., 3] /= 4
    return np.asarray(sums + 0.5, np.uint8)
