"""The modules that old scripts draw with: `bgl`, which Blender no longer has, `blf` and `gpu`."""

import zlib
from types import ModuleType, SimpleNamespace
from typing import Any

import bpy
import blf
import gpu
from gpu_extras.batch import batch_for_shader

from ...session.scripts.paths import found_path
from ...session.session import Session
from .inert import Inert, inert

_NO_OPENGL = "Blender no longer lets scripts call OpenGL, so this draws nothing; blf's text shows"
# What scripts call to draw text in pixels, as `post_draw` is already set up to.
_SET_UP = (
    "glMatrixMode", "glLoadIdentity", "glOrtho", "gluOrtho2D", "glPushMatrix", "glPopMatrix",
    "glPushAttrib", "glPopAttrib", "glEnable", "glDisable", "glBlendFunc",
)  # fmt: skip


class Buffer(list[Any]):
    """`bgl.Buffer`."""

    def __init__(self, type: int, dimensions: Any, template: Any = None) -> None:
        self.dimensions = [dimensions] if isinstance(dimensions, int) else list(dimensions)
        count, *inner = self.dimensions
        zeros = (Buffer(type, inner) if inner else 0 for _ in range(count))
        super().__init__(zeros if template is None else template)

    def to_list(self) -> list[Any]:
        return [each.to_list() if isinstance(each, Buffer) else each for each in self]


class Drawing:
    """Those modules, for one play. Until Blender 2.8, text had OpenGL's current colour."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._colour: tuple[float, ...] | None = (1.0, 1.0, 1.0, 1.0)  # None once blf sets it.
        self.bgl, self.blf = ModuleType("bgl"), ModuleType("blf")
        vars(self.bgl).update(__getattr__=self._of_bgl, Buffer=Buffer)
        vars(self.blf).update(vars(blf), KERNING_DEFAULT=0, blur=lambda *_: None)
        vars(self.blf).update(size=_size, load=_load, draw=self._draw, color=self._set_colour)

        self.gpu, self.batch = ModuleType("gpu"), ModuleType("gpu_extras.batch")
        vars(self.batch).update(batch_for_shader=_batch_for_shader)
        vars(self.gpu).update(__getattr__=self._of_gpu)

    def _of_gpu(self, name: str) -> Any:
        real = getattr(gpu, name)
        if name.startswith("__") or not (bpy.app.background or name in ("shader", "types")):
            return real
        if bpy.app.background:  # Scripts make their shaders as they start, and never draw.
            return Inert()
        if name == "shader":
            return SimpleNamespace(**vars(real) | {"from_builtin": _builtin_shader})
        return SimpleNamespace(**vars(real) | {"GPUShader": self._shader})

    def _shader(self, *sources: Any, **named: Any) -> Any:
        try:
            return gpu.types.GPUShader(*sources, **named)
        except (
            Exception
        ):  # Blender 5 has no such constructor, and GLSL that fails raises just this.
            return inert(self._session, "gpu.types.GPUShader", "Blender cannot compile this shader")

    def _of_bgl(self, name: str) -> Any:
        if name.startswith(("GL_", "GLU_")):
            return zlib.crc32(name.encode())
        if name.startswith(("glColor3", "glColor4")):
            return lambda *given: self._set_gl_colour(name, *given)
        if name in _SET_UP:
            return Inert()
        if name.startswith("gl"):
            return lambda *_: inert(self._session, "bgl", _NO_OPENGL)
        raise AttributeError(f"module 'bgl' has no attribute {name!r}")

    def _set_gl_colour(self, name: str, *given: Any) -> None:
        numbers = given[0] if name.endswith("v") else given
        self._colour = (*(each / 255 if "ub" in name else each for each in numbers), 1.0)[:4]

    def _set_colour(self, fontid: int, *colour: float) -> None:
        self._colour = None
        blf.color(fontid, *colour)

    def _draw(self, fontid: int, text: str) -> None:
        if not bpy.app.background:  # With no window, Blender would crash.
            if self._colour:
                blf.color(fontid, *self._colour)
            blf.draw(fontid, text)


def _size(fontid: int, size: float, dpi: int = 72) -> None:
    blf.size(fontid, size * dpi / 72)


def _load(filepath: str) -> int:
    return int(blf.load(str(found_path(filepath))))


def _builtin_shader(name: str, **named: Any) -> Any:
    return gpu.shader.from_builtin(name.removeprefix("2D_").removeprefix("3D_"), **named)


def _batch_for_shader(shader: Any, *given: Any, **named: Any) -> Any:
    return shader if isinstance(shader, Inert) else batch_for_shader(shader, *given, **named)
