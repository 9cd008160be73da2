"""Writes files as UPBGE does: Blender's own, with game data added to its structs.

A struct has just the fields that a test gives it, of the types of their values.
"""

import dataclasses
import itertools
import struct

import bpy
import pytest

blendfile = pytest.importorskip("blender_asset_tracer.blendfile")

COLLISION, DYNAMIC, GHOST, RIGID, BOUNDS = 1 << 16, 1, 1 << 9, 1 << 10, 1 << 11
_CODES = {"OBJECT": "OB", "SCENE": "SC", "MATERIAL": "MA", "MESH": "ME", "ACTION": "AC"}
_CODES |= {"TEXT": "TX", "SOUND": "SO", "COLLECTION": "GR"}


class Struct:
    """A value is a number, a string, a tuple of numbers, a list of structs or a `Struct` within.

    A data-block is pointed to, and so is whatever is wrapped in a `Pointer`.
    """

    def __init__(self, struct_name, /, **fields):
        self.struct_name, self.fields = struct_name, fields


@dataclasses.dataclass
class Pointer:
    target: object  # A `Struct`, a list of them, a string or a bare address.


def _brick(struct_name, kind, name, data, links, fields):
    fields |= {"data": Pointer(Struct(f"{struct_name}{kind}", **data))} if data else {}
    fields |= {"links": Pointer(list(links)), "totlinks": len(links)} if links else {}
    return Struct(struct_name, type=kind, name=name, **fields)


def sensor(kind, name, data=None, to=(), **fields):
    return _brick("bSensor", kind, name, data, to, fields)


def controller(kind, name, data=None, to=(), **fields):
    return _brick("bController", kind, name, data, to, fields)


def actuator(kind, name, data=None, **fields):
    return _brick("bActuator", kind, name, data, (), fields)


def chain(*actuators, on=None):
    """An object's fields for Always, or another sensor, through And to those."""
    gate = controller(0, "And", to=actuators)
    start = sensor(*(on or (0, "Always", None)), to=[gate])
    return {"sensors": [start], "controllers": [gate], "actuators": list(actuators)}


def game_property(name, kind, value, flag=0):
    if isinstance(value, float):
        (value,) = struct.unpack("i", struct.pack("f", value))
    stored = {"poin": Pointer(value)} if isinstance(value, str) else {"data": value}
    return Struct("bProperty", name=name, type=kind, flag=flag, **stored)


def save_old(path, extras, version=None, unused=()):
    """`extras` has the fields to add for each data-block. Blender cannot open an older `version`.

    The `unused` data-blocks are saved, though they have no user that Blender knows of.
    """
    for block in unused:
        block.use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    with blendfile.BlendFile(path, "rb+") as file:
        for block in unused:
            _block_of(file, block).set((b"id", b"flag"), 0)
        data = _Writer(file, extras).result(path.read_bytes()[:17], version)
    path.write_bytes(data)
    return path


def _block_of(file, block):
    code = _CODES[block.id_type].encode()
    return next(each for each in file.code_index[code] if each.id_name[2:] == block.name.encode())


class _Writer:
    def __init__(self, file, extras):
        self.file, self.added = file, {}  # By struct: the declaration of each field that is new.
        self.addresses, self.waiting = {}, []
        self.fresh = itertools.count(0x7000_0000_0000_0000, 16)
        self.extras = {_block_of(file, block): fields for block, fields in extras.items()}
        for block, fields in self.extras.items():
            self.declare(block.dna_type_name, fields)
        self.declare("bActuator", {"type": 0})

    def stock(self, struct_name, name):
        index = self.file.sdna_index_from_id.get(struct_name.encode())
        return index is not None and self.file.structs[index].has_field(name.encode())

    def declare(self, struct_name, fields):
        for name, value in fields.items():
            if not self.stock(struct_name, name):
                self.added.setdefault(struct_name, {})[name] = self.declaration(name, value)
            elif isinstance(value, list):
                self.declaration(name, value)

    def declaration(self, name, value):
        """The type, the name as C has it, and the format."""
        if isinstance(value, list):
            for each, after in itertools.pairwise([*value, None]):
                each.fields["next"] = Pointer(after or 0)
                self.visit(each)
            return "ListBase", name, "QQ"
        if isinstance(value, Struct):
            self.declare(value.struct_name, value.fields)
            return value.struct_name, name, None
        if isinstance(value, Pointer | bpy.types.ID):
            self.visit(getattr(value, "target", None) if isinstance(value, Pointer) else None)
            return "void", f"*{name}", "Q"
        if isinstance(value, str | bytes):
            return "char", f"{name}[128]", "128s"
        first, count = (value[0], len(value)) if isinstance(value, tuple) else (value, 0)
        kind = "float" if isinstance(first, float) else "int"
        return kind, f"{name}[{count}]" if count else name, f"{count or 1}{kind[0]}"

    def visit(self, target):
        if isinstance(target, Struct | list | str) and id(target) not in self.addresses:
            self.addresses[id(target)] = next(self.fresh)
            self.waiting.append(target)
            if isinstance(target, Struct):
                self.declare(target.struct_name, {"next": Pointer(0)} | target.fields)

    def address(self, value):
        value = value.target if isinstance(value, Pointer) else value
        if isinstance(value, bpy.types.ID):
            return _block_of(self.file, value).addr_old
        return value if isinstance(value, int) else self.addresses[id(value)]

    def packed(self, struct_name, fields):
        data = b""
        for name, (kind, _, layout) in self.added.get(struct_name, {}).items():
            value = fields.get(name)
            if layout is None:
                data += self.packed(kind, value.fields if value else {})
            elif value is None or value == []:
                data += bytes(struct.calcsize(layout))
            elif layout[0] == "Q":
                ends = (value[0], value[-1]) if layout == "QQ" else (value,)
                data += struct.pack(layout, *map(self.address, ends))
            else:
                value = value.encode() if isinstance(value, str) else value
                data += struct.pack(layout, *(value if isinstance(value, tuple) else (value,)))
        return data

    def extended(self, block):
        data, fields = bytearray(block.raw_data()), self.extras.get(block, {})
        for name, value in fields.items():
            if self.stock(block.dna_type_name, name):
                field, start = block.dna_type.field_from_path(8, name.encode())
                if isinstance(value, list):
                    struct.pack_into("QQ", data, start, *map(self.address, (value[0], value[-1])))
                elif isinstance(value, float):
                    struct.pack_into("f", data, start, value)
                else:
                    data[start : start + field.size] = value.to_bytes(field.size, "little")
        return bytes(data) + self.packed(block.dna_type_name, fields)

    def result(self, head, version):
        (old_dna,) = self.file.code_index[b"DNA1"]
        dna, indices = self.dna(old_dna.raw_data())
        head = head if head[7:9] == b"17" else head[:12]
        out = [head[:-3] + str(version).encode() if version else head]
        for block in self.file.blocks:
            if block is not old_dna:
                is_id = len(block.code) == 2
                data = self.extended(block) if is_id else block.raw_data()
                out += self.block(block.code, data, block.addr_old, block.sdna_index, block.count)
        for target in self.waiting:
            if isinstance(target, Struct):
                data = self.packed(target.struct_name, target.fields)
            elif isinstance(target, list):
                data = b"".join(struct.pack("Q", self.address(each)) for each in target)
            else:
                data = target.encode() + b"\0"
            index = indices.get(getattr(target, "struct_name", None), 0)
            out += self.block(b"DATA", data + bytes(-len(data) % 4), self.address(target), index)
        return b"".join(out + self.block(b"DNA1", dna) + self.block(b"ENDB", b"", count=0))

    def block(self, code, data, address=0, index=0, count=1):
        head = self.file.block_header_fields(
            code=code, len=len(data), old=address, SDNAnr=index, nr=count
        )
        return [self.file.block_header_struct.pack(*dataclasses.astuple(head)), data]

    def dna(self, data):
        """The file's description of its structs with ours added, and the index of each."""
        at, lists = 4, []
        for _ in ("NAME", "TYPE"):
            (count,) = struct.unpack_from("i", data, at + 4)
            lists.append([each.decode() for each in data[at + 8 :].split(b"\0")[:count]])
            at += 8 + sum(len(each) + 1 for each in lists[-1])
            at += -at % 4
        names, types = lists
        sizes = list(struct.unpack_from(f"{len(types)}H", data, at + 4))
        at += 4 + 2 * len(types) + 2 * (len(types) % 2) + 8
        structs = {}
        for _ in self.file.structs:
            kind, count = struct.unpack_from("HH", data, at)
            structs[types[kind]] = list(struct.unpack_from(f"{2 * count}H", data, at + 4))
            at += 4 + 4 * count
        new = [each for each in self.added if each not in types]
        types, sizes = types + new, sizes + [0] * len(new)
        for struct_name, fields in self.added.items():
            sizes[types.index(struct_name)] += len(self.packed(struct_name, {}))
            for kind, name, _ in fields.values():
                structs.setdefault(struct_name, []).extend((types.index(kind), len(names)))
                names.append(name)
        parts = [
            b"SDNANAME" + struct.pack("i", len(names)) + "\0".join([*names, ""]).encode(),
            b"TYPE" + struct.pack("i", len(types)) + "\0".join([*types, ""]).encode(),
            b"TLEN" + struct.pack(f"{len(sizes)}H", *sizes),
            b"STRC" + struct.pack("i", len(structs)),
        ]
        for name, fields in structs.items():
            parts.append(
                struct.pack(f"{2 + len(fields)}H", types.index(name), len(fields) // 2, *fields)
            )
        indices = {name: index for index, name in enumerate(structs)}
        return b"".join(each + bytes(-len(each) % 4) for each in parts), indices
