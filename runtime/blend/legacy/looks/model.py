"""What an old file says of its looks. It holds nothing of the file, nor of Blender."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ...convert.lamp_falloff import Falloff
    from ..model import Ref

Numbers = tuple[float, ...]


class Mode(IntFlag):
    """A material's switches."""

    SHADELESS = 0x4
    VERTEX_LIGHT = 0x10
    Z_TRANSPARENCY = 0x40
    VERTEX_PAINT = 0x80
    FACE_TEXTURE = 0x800
    ONLY_CASTS = 0x2000
    NO_MIST = 0x4000
    TRANSPARENCY = 0x10000


class Blend(IntEnum):
    """How a face is drawn over what is behind it."""

    SOLID = 0
    ADD = 1
    ALPHA = 2
    CLIP = 4
    SORT = 8
    COVERAGE = 16


class Coordinates(IntEnum):
    """Where a slot looks its texture up. The last three are a sky's."""

    GENERATED = 1
    REFLECTION = 2
    NORMAL = 4
    GLOBAL = 8
    UV = 16
    OBJECT = 32
    TANGENT = 4096
    ANGULAR = 64
    VIEW = 128
    EQUIRECTANGULAR = 2048


class Texture(NamedTuple):
    """An image texture. One that is linked from another file is known only by its `ref`."""

    ref: Ref
    image: Ref | None = None
    has_alpha: bool = True
    is_smooth: bool = True
    is_clamped: bool = False
    is_normal_map: bool = False
    is_cube_map: bool = False
    is_tiled: bool = False
    is_rendered: bool = False  # In each frame, as a mirror is.


class Slot(NamedTuple):
    """A texture slot."""

    texture: Texture
    factors: dict[str, float]  # By what it affects: an input of the material, or a part of the sky.
    coordinates: int = Coordinates.UV
    uv_map: str = ""
    offset: Numbers = (0.0, 0.0, 0.0)
    size: Numbers = (1.0, 1.0, 1.0)
    rotation: float = 0.0
    blend: str = "MIX"
    is_intensity: bool = False
    is_negative: bool = False
    is_stencil: bool = False
    color: Numbers = (1.0, 0.0, 1.0)  # With `value`, what an intensity blends to.
    value: float = 1.0
    normal_space: str = "TANGENT"


class Ramp(NamedTuple):
    """A colour band, and for a material's own, what it reads and how it is blended."""

    interpolation: int
    stops: list[tuple[float, Numbers]]
    source: int = 0
    blend: int = 0
    factor: float = 1.0


class Socket(NamedTuple):
    """An input of a node."""

    value: Any
    link: tuple[int, int] | None  # The numbers of a node and of its output.


class Node(NamedTuple):
    """A node of a material, by the number of its type."""

    type: int
    name: str
    options: tuple[int, int]
    is_muted: bool
    inputs: list[Socket]
    outputs: list[Any]  # Their values.
    data: Any  # What its type has besides: a texture, a ramp, the nodes of a group, ...


@dataclass
class Material:
    """A material. The defaults are those of the one that a face with none was given."""

    ref: Ref | None = None
    values: dict[str, Any] = field(
        default_factory=lambda: {
            "Color": (0.8, 0.8, 0.8), "Alpha": 1.0, "Intensity": 0.8, "Emit": 0.0, "Ambient": 1.0,
            "Specular Color": (1.0, 1.0, 1.0), "Specular": 0.5, "Hardness": 50.0,
        }
    )  # fmt: skip
    mode: int = 0
    blend: int = Blend.SOLID
    uses_object_color: bool = False
    is_one_sided: bool = True
    is_invisible: bool = False
    is_wire: bool = False
    is_text: bool = False
    orientation: int = 0  # Of its faces.
    casts_shadows: bool = True
    slots: list[Slot] = field(default_factory=list)
    mirror_color: Numbers = (1.0, 1.0, 1.0)
    ramp: Ramp | None = None
    nodes: list[Node] = field(default_factory=list)


class Face(NamedTuple):
    """What the UV editor gave a face. Until 2.60 its `flags` did the job of a material's."""

    texture: Texture | None = None
    flags: int | None = None
    blend: int = Blend.SOLID


class Faces(NamedTuple):
    """The faces of a mesh."""

    kinds: list[Face]
    of_polygon: Any  # An array of indices into `kinds`.


class Lamp(NamedTuple):
    """A lamp."""

    type: str
    color: Numbers
    energy: float
    is_negative: bool
    distance: float
    falloff: Falloff
    fixed_falloff: Falloff  # Without GLSL.
    has_shadow: bool
    has_diffuse: bool
    has_specular: bool
    is_own_layer: bool
    is_only_shadow: bool
    has_texture: bool


class World(NamedTuple):
    """A world."""

    values: dict[str, Any]  # By the name of the custom property that each becomes.
    sky: int
    slots: list[Slot]


class Placed(NamedTuple):
    """An object of a scene."""

    ref: Ref
    layers: int
    matrix: Numbers  # By columns.
    lamp: Ref | None
    box: Numbers | None  # A mesh's centre and half size, in its own space.


class Pipeline(NamedTuple):
    """How a game was drawn. The scene that it started in decided for all."""

    mode: str = "GLSL"  # Or "MULTITEXTURE" or "SINGLETEXTURE".
    is_linear: bool = True  # With colour management.
    switched_off: int = 0  # Features of GLSL.
    has_world_space_nodes: bool = False


class Scene(NamedTuple):
    """A scene."""

    pipeline: Pipeline
    size: tuple[int, int] | None  # Of its picture.
    layers: int
    objects: list[Placed]
    exposure: float  # What its world multiplied a middling light by.


@dataclass
class Looks:
    """The looks of one file."""

    pipeline: Pipeline = field(default_factory=Pipeline)
    has_old_materials: bool = False  # From 2.80 on, Blender keeps them itself.
    shading: str = "RENDERED"
    scenes: dict[Ref, Scene] = field(default_factory=dict)
    materials: dict[Ref, Material] = field(default_factory=dict)
    meshes: dict[Ref, Faces | None] = field(default_factory=dict)
    lamps: dict[Ref, Lamp] = field(default_factory=dict)
    worlds: dict[Ref, World] = field(default_factory=dict)
    texts: list[Ref] = field(default_factory=list)
