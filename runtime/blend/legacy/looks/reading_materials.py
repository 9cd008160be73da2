"""From the structs of an old file to its materials, with their texture slots and nodes."""

from typing import Any

from ..records import Record
from .model import Material, Mode, Node, Ramp, Slot, Socket, Texture

_SLOT_COUNT = 18
_IMAGE, _CUBE_MAP, _REALTIME = 8, 10, 3
_SMOOTH, _USE_ALPHA, _NORMAL_MAP = 1, 2, 2048
_IGNORE_ALPHA, _CLAMPED, _TILED = 1 << 12, 16 | 32, 1
_BLENDS = (
    "MIX", "MULTIPLY", "ADD", "SUBTRACT", "DIVIDE", "DARKEN", "DIFFERENCE", "LIGHTEN", "SCREEN",
    "OVERLAY", "HUE", "SATURATION", "VALUE", "COLOR", "MIX", "SOFT_LIGHT", "LINEAR_LIGHT",
)  # fmt: skip
# By the bit that switches it on: what a slot affects, and the field that says how much.
_FACTORS = {
    1: ("Color", "colfac"), 2: ("Normal", "norfac"), 4: ("Specular Color", "colspecfac"),
    16: ("Intensity", "difffac"), 32: ("Specular", "specfac"), 64: ("Emit", "emitfac"),
    128: ("Alpha", "alphafac"), 256: ("Hardness", "hardfac"), 2048: ("Ambient", "ambfac"),
    8: ("Mirror", "mirrfac"),
}  # fmt: skip
_NUMBERS = {
    "Alpha": "alpha", "Intensity": "ref", "Emit": "emit", "Ambient": "amb", "Specular": "spec",
    "Hardness": "har",
}  # fmt: skip
_ONE_SIDED, _TEXT, _INVISIBLE = 16, 64, 256
_WIRE, _OLD_WIRE, _HAS_RAMP, _BUFFER_SHADOWS = 3, 8, 0x100000, 0x2000000
_OBJECT_COLOR = 2
_FAR_LAMPS = 1, 3
_MUTED, _IS_THE_OUTPUT = 512, 64
OUTPUT, GROUP, REROUTE, GROUP_INPUT, GROUP_OUTPUT = 1, 2, 6, 7, 8
_BY_NAME = {
    "NodeGroupInput": GROUP_INPUT,
    "NodeGroupOutput": GROUP_OUTPUT,
    "NodeReroute": REROUTE,
    # UPBGE renumbered its own nodes during 0.2.
    "ShaderNodeObjectData": 194,
    "ShaderNodeTime": 195,
    "ShaderNodeParallax": 196,
}


def read_material(record: Record) -> Material:
    mode, flags = record.whole("mode") & 0x7FFFFFFF, record.whole("game.flag", _ONE_SIDED)
    if record.version < (250, 0) and mode & Mode.Z_TRANSPARENCY:
        mode |= Mode.TRANSPARENCY
    values: dict[str, Any] = {name: record.number(field) for name, field in _NUMBERS.items()}
    values["Color"] = record.fields("r", "g", "b")
    values["Specular Color"] = record.fields("specr", "specg", "specb")
    ramp = record.follow("ramp_col") if mode & _HAS_RAMP else None
    tree = record.follow("nodetree") if record.whole("use_nodes") else None
    ramp_use = record.whole("rampin_col"), record.whole("rampblend_col")
    return Material(
        record.as_ref(),
        values,
        mode,
        blend=record.whole("game.alpha_blend"),
        uses_object_color=record.bit("shade_flag", _OBJECT_COLOR),
        is_one_sided=bool(flags & _ONE_SIDED),
        is_invisible=bool(flags & _INVISIBLE),
        is_wire=record.whole("material_type", _WIRE * bool(mode & _OLD_WIRE)) == _WIRE,
        is_text=bool(flags & _TEXT) and record.engine.has_bitmap_text,
        orientation=record.whole("game.face_orientation"),
        casts_shadows=bool(record.whole("mode2", 1) & 1)
        and (record.engine.has_only_glsl or bool(mode & _BUFFER_SHADOWS)),
        slots=read_slots(record, _FACTORS),
        mirror_color=record.fields("mirr", "mirg", "mirb"),
        ramp=Ramp(*_ramp(ramp)[:2], *ramp_use, record.number("rampfac_col")) if ramp else None,
        nodes=_nodes(tree, ()) if tree else [],
    )


def read_slots(owner: Record, factors: dict[int, tuple[str, str]]) -> list[Slot]:
    """The slots that the game engine drew: those that are on, and have an image."""
    slots = []
    for index, slot in enumerate(owner.follow_each("mtex", _SLOT_COUNT)):
        if slot and not owner.bit("septex", 1 << index) and (texture := _texture(slot, "tex")):
            slots.append(_slot(slot, texture, factors))
    return slots


def image_texture(image: Record) -> Texture:
    """The texture of a face that was given an image."""
    ref, has_alpha = image.as_ref(), not image.bit("flag", _IGNORE_ALPHA)
    is_clamped, is_tiled = image.bit("tpageflag", _CLAMPED), image.bit("tpageflag", _TILED)
    is_tiled &= image.whole("xrep") * image.whole("yrep") > 1
    return Texture(ref, ref, has_alpha, is_clamped=is_clamped, is_tiled=is_tiled)


def _texture(owner: Record, path: str) -> Texture | None:
    if (ref := owner.ref(path)) is None or (record := owner.follow(path)) is None:
        return None
    if ref.library:
        return Texture(ref)
    if record.whole("type") not in (_IMAGE, _CUBE_MAP) or not (image := record.follow("ima")):
        return None
    plain = image_texture(image)
    return plain._replace(
        ref=ref,
        has_alpha=plain.has_alpha and record.bit("imaflag", _USE_ALPHA),
        is_smooth=record.bit("imaflag", _SMOOTH),
        is_normal_map=record.bit("imaflag", _NORMAL_MAP),
        is_cube_map=record.whole("type") == _CUBE_MAP,
        is_rendered=bool((env := record.follow("env")) and env.whole("stype") == _REALTIME),
    )


def _slot(record: Record, texture: Texture, fields: dict[int, tuple[str, str]]) -> Slot:
    factors = {}
    for bit, (name, field) in fields.items():
        if record.bit("mapto", bit):  # Until 2.49, one factor served colours and one the rest.
            shared = record.number("colfac" if bit < 16 else "varfac")
            sign = -1.0 if record.version < (250, 0) and record.bit("maptoneg", bit) else 1.0
            factors[name] = sign * record.number(field, shared)
    return Slot(
        texture,
        factors,
        record.whole("texco"),
        record.text("uvname"),
        record.numbers("ofs"),
        record.numbers("size"),
        record.number("rot") if record.engine.has_only_glsl else 0.0,
        _BLENDS[record.whole("blendtype") % len(_BLENDS)],
        is_intensity=record.bit("texflag", 1),
        is_stencil=record.bit("texflag", 2),
        is_negative=record.bit("texflag", 4),
        color=record.fields("r", "g", "b"),
        value=record.number("def_var"),
        normal_space={1: "WORLD", 2: "OBJECT"}.get(record.whole("normapspace"), "TANGENT"),
    )


def _ramp(record: Record) -> Ramp:
    count = min(record.whole("tot"), 32)
    stops = record.rows("data", count, "pos", "r", "g", "b", "a")
    return Ramp(record.whole("ipotype"), sorted((at, tuple(color)) for at, *color in stops))


def _nodes(tree: Record, outer: tuple[int, ...]) -> list[Node]:
    """A tree's nodes. Of several outputs, the one that counts comes first."""
    records = sorted(tree.listed("nodes"), key=lambda each: not each.bit("flag", _IS_THE_OUTPUT))
    outputs = [each.listed("outputs") for each in records]
    # Until 2.66 a group had sockets of its own, in place of nodes for its inputs and outputs.
    own_inputs, own_outputs = tree.listed("inputs"), tree.listed("outputs")
    places = {
        socket.address: (node, index)
        for node, sockets in enumerate([*outputs, own_inputs])
        for index, socket in enumerate(sockets)
    }
    links = {each.whole("tosock"): each.whole("fromsock") for each in tree.listed("links")}

    def inputs(sockets: list[Record]) -> list[Socket]:
        return [Socket(_value(each), places.get(links.get(each.address, 0))) for each in sockets]

    nodes = []
    for record, sockets in zip(records, outputs, strict=True):
        kind = _BY_NAME.get(record.text("idname"), record.whole("type"))
        options = record.whole("custom1"), record.whole("custom2")
        data = _node_data(record, kind, (*outer, tree.address))
        nodes.append(
            Node(
                kind, record.text("name"), options, record.bit("flag", _MUTED),
                inputs(record.listed("inputs")), [*map(_value, sockets)], data,
            )
        )  # fmt: skip
    if outer:  # Later versions wrote links to those sockets too.
        nodes.append(Node(GROUP_INPUT, "", (0, 0), False, [], [0.0] * len(own_inputs), None))
        nodes.append(Node(GROUP_OUTPUT, "", (0, 0), False, inputs(own_outputs), [], None))
    return nodes


def _value(socket: Record) -> Any:
    kind = socket.whole("type")
    stored = socket.pointed_floats("default_value")
    # A number and a vector follow their subtype. Until 2.59 the value was in the socket.
    values = (stored if kind == 2 else stored[1:]) or socket.numbers("ns.vec")
    return (*values, 0.0, 0.0)[:3] if kind in (1, 2) else values[0]


def _lamp_data(obj: Record) -> Any:
    """A lamp's light, its position, and its direction if it is a sun or a hemi."""
    if not (lamp := obj.follow("data")):
        return None
    lamp, matrix = lamp.original(), obj.numbers("obmat", 16)
    light = tuple(each * lamp.number("energy") for each in lamp.fields("r", "g", "b"))
    direction = tuple(-each for each in matrix[8:11]) if lamp.whole("type") in _FAR_LAMPS else None
    return light, matrix[12:15], direction


def _node_data(node: Record, kind: int, outer: tuple[int, ...]) -> Any:
    block, storage = node.follow("id"), node.follow("storage")
    if kind == GROUP:
        return _nodes(block, outer) if block and block.address not in outer else []
    if kind == 106:
        return _texture(node, "id")
    if kind == 186:
        return _lamp_data(block.original()) if block else None
    if storage is None:
        return node.ref("id")
    match kind:
        case 104:
            return _ramp(storage)
        case 108:
            return storage.text("uvname"), storage.text("colname")
        case 109:
            vectors = (storage.numbers(each) for each in ("loc", "rot", "size", "min", "max"))
            return storage.whole("type"), storage.whole("flag"), *vectors
        case 110 | 111:
            curves = storage.rows("cm", 4, "totpoint", "curve")
            arrays = (storage.at(address) for _, address in curves)
            return [each.rows("", each.count, "x", "y") if each else [] for each in arrays]
        case 175 | 187:
            return storage.whole("space"), storage.text("uv_map")
        case 182:
            return tuple(map(storage.whole, ("type", "convert_from", "convert_to")))
    return None
