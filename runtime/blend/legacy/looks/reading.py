"""From the structs of an old file to its looks."""

from typing import Any

import numpy as np

from ...convert.lamp_falloff import Falloff
from ..records import Record, Records
from .model import Face, Faces, Lamp, Looks, Pipeline, Placed, Scene, World
from .reading_materials import image_texture, read_material, read_slots

_MESH, _TEXT, _LAMP = 1, 4, 10
_LAMP_TYPES = "POINT", "SUN", "SPOT", "HEMI", "AREA"
_BUFFER_SHADOW, _OWN_LAYER, _QUAD, _NEGATIVE, _ONLY_SHADOW, _SPHERE = 1, 4, 8, 16, 32, 64
_NO_DIFFUSE, _NO_SPECULAR, _RAY_SHADOW = 1 << 11, 1 << 12, 1 << 13
_MIST, _ENVIRONMENT = 1, 16
_EXTEND = 1
_VIEW_3D, _MATERIAL_PREVIEW, _OWN_WORLD = 1, 4, 1 << 7
_FILE_MULTITEXTURE, _FILE_GLSL = 1 << 12, 1 << 13  # Until 2.49, the mode was the file's.
_WORLD_SPACE_NODES = 0x8000000
_SKY_FACTORS = {1: ("Blend", "blendfac"), 2: ("Horizon", "colfac"), 4: ("Zenith", "zenupfac")}
_SKY_FACTORS |= {8: ("Zenith", "zendownfac")}


def read_looks(records: Records) -> Looks:
    looks = Looks(has_old_materials=records.version < (280, 0))
    settings = next(iter(records.all("GLOB")), None)
    flags = settings.whole("fileflags") if settings else 0
    looks.scenes = {each.as_ref(): _scene(each, flags) for each in records.all("SC")}
    if not looks.has_old_materials:
        looks.shading = _shading(settings and settings.follow("curscreen"))
        return looks
    first = looks.scenes.get(settings and settings.ref("curscene"))  # type: ignore[arg-type]
    if first := first or next(iter(looks.scenes.values()), None):
        looks.pipeline = first.pipeline
    looks.materials = {each.as_ref(): read_material(each) for each in records.all("MA")}
    looks.meshes = {each.as_ref(): _faces(records, each) for each in records.all("ME")}
    looks.lamps = {each.as_ref(): _lamp(each) for each in records.all("LA")}
    looks.worlds = {each.as_ref(): _world(each) for each in records.all("WO")}
    looks.texts = [each.as_ref() for each in records.all("OB") if each.whole("type") == _TEXT]
    return looks


def _shading(screen: Record | None) -> str:
    """UPBGE played in the view's Material Preview, if it had that, and many games rely on it."""
    areas = screen.listed("areabase") if screen else []
    views = [each for each in areas if each.whole("spacetype") == _VIEW_3D]
    largest = max(views, key=lambda each: each.whole("winx") * each.whole("winy"), default=None)
    space = largest and largest.follow("spacedata.first")
    is_preview = space and space.whole("shading.type") == _MATERIAL_PREVIEW
    return (
        "MATERIAL"
        if space and is_preview and not space.bit("shading.flag", _OWN_WORLD)
        else "RENDERED"
    )


def _scene(record: Record, file_flags: int) -> Scene:
    bases = record.listed("base") if record.version < (280, 0) else []
    objects = [_placed(obj) for base in bases if (obj := base.follow("object"))]
    pipeline, layers = _pipeline(record, file_flags), record.whole("lay", 1)
    return Scene(pipeline, _size(record), layers, objects, _exposure(record.follow("world")))


def _pipeline(scene: Record, file_flags: int) -> Pipeline:
    mode = scene.whole("gm.matmode")
    if not scene.has("gm.matmode"):
        mode = 2 if file_flags & _FILE_GLSL else 1 if file_flags & _FILE_MULTITEXTURE else 0
    if mode == 2 or scene.engine.has_only_glsl:
        device = scene.text("display_settings.display_device")
        is_linear = device != "None" if device else scene.bit("r.color_mgt_flag", 1)
        in_world_space = scene.bit("r.mode", _WORLD_SPACE_NODES)
        return Pipeline("GLSL", is_linear, scene.whole("gm.flag"), in_world_space)
    is_single = mode == 0 and scene.version < (270, 0)
    return Pipeline("SINGLETEXTURE" if is_single else "MULTITEXTURE", False)


def _size(scene: Record) -> tuple[int, int] | None:
    """The window had the game's resolution, but the camera's frame had the shape of a render."""
    holder = "gm" if scene.has("gm.xplay") else "r"
    width, height = scene.whole(f"{holder}.xplay"), scene.whole(f"{holder}.yplay")
    wide = scene.whole("r.xsch") * (scene.number("r.xasp") or 1.0)
    high = scene.whole("r.ysch") * (scene.number("r.yasp") or 1.0)
    if min(width, height, wide, high) <= 0:
        return None
    if wide / high < width / height:
        return round(height * wide / high), height
    extends = _EXTEND in (scene.whole("gm.framing.type"), scene.whole("framing.type"))
    return width, height if extends else round(width * high / wide)


def _placed(obj: Record) -> Placed:
    kind, data = obj.whole("type"), obj.follow("data")
    box = data.numbers("loc") + data.numbers("size") if data and kind == _MESH else None
    lamp = obj.ref("data") if kind == _LAMP else None
    return Placed(obj.as_ref(), obj.whole("lay", 1), obj.numbers("obmat", 16), lamp, box)


def _faces(records: Records, mesh: Record) -> Faces | None:
    if (array := mesh.follow("mtpoly") or mesh.follow("mtface")) is None:
        return None
    columns = [array.column(name) for name in ("tpage", "mode", "transp")]
    has_flags = mesh.version < (259, 4)
    rows = np.column_stack(columns if has_flags else columns[:1])
    unique, of_polygon = np.unique(rows, axis=0, return_inverse=True)
    kinds = []
    for address, *flags in unique.tolist():
        image = records.at(address)
        kinds.append(Face(image_texture(image) if image else None, *flags))
    return Faces(kinds, of_polygon.ravel())


def _lamp(record: Record) -> Lamp:
    kind, mode = _LAMP_TYPES[record.whole("type") % len(_LAMP_TYPES)], record.whole("mode")
    distance = max(record.number("dist"), 0.01)
    linear, square = record.number("att1"), record.number("att2")
    energy, constant = record.number("energy"), record.number("coeff_const")
    sliders = Falloff(linear, square if mode & _QUAD else 0.0)
    match record.whole("falloff_type", 4 if mode & _QUAD else 1):
        case 1:
            falloff = Falloff(linear=1.0)
        case 2:
            falloff = Falloff(inverse_square=1.0)
        case 3:  # A curve, which as a rule runs from one to zero.
            falloff = Falloff(fades_out=1.0)
        case 4:
            falloff = Falloff(linear, square)
        case 5:
            constant = max(constant, 1e-3)
            linear, square = record.number("coeff_lin"), record.number("coeff_quad") * distance
            scale = distance / constant
            falloff = Falloff(linear * scale, square * scale, gain=1.0 / constant)
        case _:
            falloff = Falloff()
    shadows = {"SUN": _RAY_SHADOW, "SPOT": _RAY_SHADOW | _BUFFER_SHADOW}.get(kind, 0)
    return Lamp(
        kind, record.fields("r", "g", "b"), energy, bool(mode & _NEGATIVE), distance,
        falloff._replace(fades_out=1.0) if mode & _SPHERE else falloff, sliders,
        bool(mode & shadows), not mode & _NO_DIFFUSE, not mode & _NO_SPECULAR,
        bool(mode & _OWN_LAYER), bool(mode & _ONLY_SHADOW), bool(read_slots(record, {})),
    )  # fmt: skip


def _world(record: Record) -> World:
    has_environment = record.bit("mode", _ENVIRONMENT) and record.version >= (276, 0)
    values: dict[str, Any] = {
        "horizon_color": record.fields("horr", "horg", "horb"),
        "zenith_color": record.fields("zenr", "zeng", "zenb"),
        "ambient_color": record.fields("ambr", "ambg", "ambb"),
        "environment_energy": record.number("ao_env_energy") * has_environment,
        "environment_from_sky": float(record.whole("aocolor") != 0),
        "mist": float(record.bit("mode", _MIST)),
        "mist_start": record.number("miststa"),
        "mist_depth": record.number("mistdist"),
        "mist_intensity": record.number("misi"),
        "mist_exponent": {0: 2.0, 1: 1.0}.get(record.whole("mistype"), 0.5),
    }
    return World(values, record.whole("skytype"), read_slots(record, _SKY_FACTORS))


def _exposure(world: Record | None) -> float:
    exposure, span = world.fields("exp", "range") if world else (0.0, 1.0)
    if span <= 0.0 or (exposure, span) == (0.0, 1.0):
        return 1.0
    limit, middling = 1.0 + (2.0 * min(max(exposure, 0.0), 1.0) + 0.5) ** -10, 0.4
    return float(limit * (1.0 - (1.0 - 1.0 / limit) ** (middling / span)) / middling)
