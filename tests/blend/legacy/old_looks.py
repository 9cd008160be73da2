"""Files with the structs of Blender 2.7x, and a picture of what is imported from them.

Today's structs share names with those, so these files are written from nothing. Blender cannot
open one. Its looks are stored on the data-blocks of the same names, as Blender would have kept.
"""

import itertools
import struct

import bpy
import numpy as np
from old_files import Pointer, Struct

import build
from playgraph.runtime.blend.legacy.importing import OldGame

GLSL, MULTITEXTURE = 2, 1
SHADELESS, VERTEX_PAINT, FACE_TEXTURE, NO_MIST, TRANSPARENT = 4, 128, 0x800, 0x4000, 0x10040
COLOR, NORMAL, EMIT, ALPHA = 1, 2, 64, 128
_KINDS = {"MA": "Material", "ME": "Mesh", "OB": "Object", "SC": "Scene", "LA": "Lamp"}
_KINDS |= {"WO": "World", "IM": "Image", "TE": "Tex", "NT": "bNodeTree"}
_BASIC = {"char": 1, "int": 4, "float": 4, "void": 0}


class Inline(list):
    """An array within a struct, of pointers or of structs."""


class Array(list):
    """Structs that follow each other in one block."""


def block(code, name, **fields):
    made = Struct(_KINDS[code], id=Struct("ID", name=code + name), **fields)
    made.code = code
    return made


def write(path, blocks, version=279):
    """Write the data-blocks, and all that they point to."""
    start = Struct("FileGlobal", subversion=0)
    start.code, layouts, found = "GLOB", {"bActuator": {"type": ("int", "type", 1)}}, {}

    def declare(each):
        layout = layouts.setdefault(each.struct_name, {})
        for name, value in each.fields.items():
            if type(value) is list:
                for item, after in itertools.pairwise([*value, None]):
                    item.fields["next"] = Pointer(after)
                value = each.fields[name] = Struct(
                    "ListBase", first=Pointer(next(iter(value), None))
                )
            items = value if isinstance(value, Inline | tuple) else [value]
            for item in items:
                visit(item.target) if isinstance(item, Pointer) else None
                declare(item) if isinstance(item, Struct) else None
            count = 64 if isinstance(value, str) else 4 if isinstance(value, Inline) else len(items)
            kind = {Pointer: "void", str: "char", float: "float"}.get(type(items[0]), "int")
            kind = getattr(items[0], "struct_name", kind)
            layout[name] = kind, "*" * (kind == "void") + name + f"[{count}]" * (count > 1), count

    def visit(target):
        if target is not None and id(target) not in found:
            found[id(target)] = target
            for each in target if isinstance(target, Array) else [target]:
                declare(each) if isinstance(each, Struct) else None

    def pack(kind, value):
        if kind in layouts:
            fields, data = value.fields if value else {}, b""
            for name, (inner, _, count) in layouts[kind].items():
                value = fields.get(name)
                value = tuple(value.encode()) if isinstance(value, str) else value
                items = [*value] if isinstance(value, Inline | tuple) else [value]
                data += b"".join(pack(inner, each) for each in (items + [None] * count)[:count])
            return data
        if kind == "void":
            return struct.pack("Q", id(value.target) if value and value.target else 0)
        return struct.pack({"char": "B", "int": "i", "float": "f"}[kind], value or 0)

    for each in (start, *blocks):
        visit(each)
    out = b"BLENDER-v%d" % version
    for address, each in found.items():
        items = each if isinstance(each, Array) else [each]
        kind = getattr(items[0], "struct_name", "bActuator")
        data = each if isinstance(each, bytes) else b"".join(pack(kind, item) for item in items)
        code = getattr(each, "code", "DATA").encode()
        index = list(layouts).index(kind)
        out += struct.pack("=4siQii", code, len(data), address, index, len(items)) + data
    types = [*_BASIC, *layouts]
    names = [name for layout in layouts.values() for _, name, _ in layout.values()]
    sizes = [*_BASIC.values(), *(len(pack(kind, None)) for kind in layouts)]
    numbers = []
    for kind, layout in layouts.items():
        numbers += types.index(kind), len(layout)
        for inner, name, _ in layout.values():
            numbers += types.index(inner), names.index(name)
    parts = [
        b"SDNANAME" + struct.pack("i", len(names)) + "\0".join([*names, ""]).encode(),
        b"TYPE" + struct.pack("i", len(types)) + "\0".join([*types, ""]).encode(),
        b"TLEN" + struct.pack(f"{len(sizes)}H", *sizes),
        b"STRC" + struct.pack(f"i{len(numbers)}H", len(layouts), *numbers),
    ]
    dna = b"".join(each + bytes(-len(each) % 4) for each in parts)
    out += struct.pack("=4siQii", b"DNA1", len(dna), 0, 0, 1) + dna
    path.write_bytes(out + b"ENDB" + bytes(20))
    return path


def image(name, *pixels):
    """A packed image of one row, from sRGB pixels that run from 0 to 1."""
    made = bpy.data.images.new(name, len(pixels), 1, alpha=True)
    made.pixels = [number for pixel in pixels for number in (*pixel, 1.0)[:4]]
    made.pack()
    return block("IM", name)


def texture(picture, imaflag=2):
    return block("TE", "Texture", type=8, ima=Pointer(picture), imaflag=imaflag)


def slot(picture, mapto=COLOR, imaflag=2, **fields):
    factors = dict.fromkeys(("colfac", "norfac", "emitfac", "alphafac", "def_var"), 1.0)
    fields = factors | {"texco": 16, "size": (1.0, 1.0, 1.0)} | fields
    return Struct("MTex", tex=Pointer(texture(picture, imaflag)), mapto=mapto, **fields)


def material(color=(1.0, 1.0, 1.0), *slots, mode=0, blend=0, flag=16, **fields):
    made = bpy.data.materials.new("Old")
    fields = dict(zip("rgb", color, strict=True)) | {"alpha": 1.0, "ref": 1.0, "har": 50} | fields
    fields |= {"mtex": Inline(map(Pointer, slots))} if slots else {}
    game = Struct("GameSettings", flag=flag, alpha_blend=blend)
    return block("MA", made.name, mode=mode | 0x2000000, game=game, **fields)


def node(kind, inputs=(), outputs=(0.0,), **fields):
    """An input is a value, or a node with the number of its output."""
    made = Struct("bNode", type=kind, name=f"Node {kind}", **fields)
    made.sources = [each if is_link(each) else None for each in inputs]
    made.inputs = [_socket(0.0 if is_link(each) else each) for each in inputs]
    made.outputs = [*map(_socket, outputs)]
    made.fields |= {"inputs": list(made.inputs), "outputs": list(made.outputs)}
    return made


def is_link(value):
    return isinstance(value, tuple) and isinstance(value[0], Struct)


def _socket(value):
    is_color = isinstance(value, tuple)
    data = struct.pack("4f", *value, 1.0) if is_color else struct.pack("if", 0, value)
    return Struct("bNodeSocket", type=2 * is_color, default_value=Pointer(data))


def tree(output):
    nodes, links = [output], []
    for each in nodes:
        for socket, (source, index) in (
            p for p in zip(each.inputs, each.sources, strict=True) if p[1]
        ):
            ends = {"fromsock": Pointer(source.outputs[index]), "tosock": Pointer(socket)}
            links.append(Struct("bNodeLink", **ends))
            nodes += [source] * (source not in nodes)
    return Pointer(block("NT", "Tree", nodes=nodes, links=links))


class Stage:
    """A row of unit squares that face a camera above them, in a scene of an old game."""

    def __init__(self, folder):
        self._path, self.blocks, self._bases, self._count = folder / "old.blend", [], [], 0
        self.scene = bpy.context.scene

    def place(self, obj, kind, data, layers=1):
        matrix = tuple(np.array(obj.matrix_basis).T.ravel().tolist())
        old = block("OB", obj.name, type=kind, data=Pointer(data), lay=layers, obmat=matrix)
        self._bases.append(Struct("Base", object=Pointer(old)))
        return obj

    def square(self, *materials, faces=None, layers=1, **values):
        """Its two faces are its left and right halves, and its UVs run from 0 to 1."""
        mesh = bpy.data.meshes.new("Square")
        points = [(x, y, 0) for x in (-0.5, 0, 0.5) for y in (-0.5, 0.5)]
        mesh.from_pydata(points, [], [(0, 2, 3, 1), (2, 4, 5, 3)])
        for loop, uv in zip(mesh.loops, mesh.uv_layers.new().data, strict=True):
            uv.uv = np.add(points[loop.vertex_index][:2], 0.5)
        for index, each in enumerate(materials):
            mesh.materials.append(bpy.data.materials[each.fields["id"].fields["name"][2:]])
            mesh.polygons[index].material_index = index
        self.blocks += materials
        polygons = faces and Array(Struct("MTexPoly", **each) for each in faces)
        old = block("ME", mesh.name, size=(0.5, 0.5, 0.0), mtpoly=Pointer(polygons))
        obj = build.add("Square", mesh, location=(self._count, 0, 0), **values)
        self._count += 1
        return self.place(obj, 1, old, layers)

    def lamp(self, kind, location=(0, 0, 3), rotation=(0, 0, 0), **fields):
        light = bpy.data.lights.new("Lamp", "POINT")
        fields = {"r": 1.0, "g": 1.0, "b": 1.0, "energy": 1.0, "dist": 25.0} | fields
        obj = build.add("Lamp", light, location=location, rotation_euler=rotation)
        return self.place(obj, 10, block("LA", light.name, type=kind, **fields))

    def import_(self, *settings, **more):
        return OldGame.read(self.write(*settings, **more)).store()

    def write(self, matmode=GLSL, device="sRGB", version=279, size=(0, 0), framing=0, **world):
        self.scene.world = bpy.data.worlds.new("World")
        framing = Struct("GameFraming", type=framing)
        old = block(
            "SC", self.scene.name, base=self._bases, lay=3,
            world=Pointer(block("WO", self.scene.world.name, **world)),
            r=Struct("RenderData", engine="BLENDER_GAME", xsch=1920, ysch=1080),
            gm=Struct("GameData", matmode=matmode, xplay=size[0], yplay=size[1], framing=framing),
            display_settings=Struct("Display", display_device=device),
        )  # fmt: skip
        return write(self._path, [old, *self.blocks], version)

    def picture(self, samples=1):
        """Linear colours, by square and by half."""
        scene, count = self.scene, self._count
        camera = scene.camera or build.camera(location=((count - 1) / 2, 0, 10))
        camera.data.type, camera.data.ortho_scale = "ORTHO", count
        render, cycles = scene.render, scene.cycles
        render.engine, render.resolution_x, render.resolution_y = "CYCLES", 2 * count, 4
        render.pixel_aspect_x = 4  # Blender renders no fewer rows, so they are made thin.
        render.resolution_percentage, render.image_settings.file_format = 100, "OPEN_EXR"
        cycles.samples, cycles.use_denoising, cycles.filter_width = samples, False, 0.01
        cycles.use_adaptive_sampling = cycles.use_light_tree = False
        render.filepath = str(self._path.with_suffix(".exr"))
        bpy.ops.render.render(write_still=True)
        pixels = bpy.data.images.load(render.filepath).pixels
        return np.reshape(pixels, (4, count, 2, 4)).mean(axis=0)[..., :3]


def linear(color):
    color = np.asarray(color, float)
    return np.where(color < 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
