"""Object Info's Random output. Blender hashes the object's name, and ours have other names."""

from typing import Any

from ..entities.table import Entity
from .node_groups import RANDOM

_BITS = 2**32
_BASE, _DIGITS, _ZERO = 37, 7, ord("A")  # The hash is a number in this base, and so can be solved.


def random_of(entity: Entity) -> float:
    """An entity's number: Blender's own for an object of the scene, another for any copy."""
    is_own = not (entity.group.start_tick or entity.group.instancer)
    return _mixed(_hashed(entity.definition.name) if is_own else entity.id) / (_BITS - 1)


def name_with_same_random(name: str, stem: str) -> str:
    """`stem` and an ending that gives it the hash of `name`."""
    rest = (_hashed(name) - _hashed(stem + chr(_ZERO) * _DIGITS)) % _BITS
    digits = (rest // _BASE**power % _BASE for power in reversed(range(_DIGITS)))
    return stem + "".join(chr(_ZERO + digit) for digit in digits)


def read_random_from_instancer(material: Any) -> None:
    tree = material.node_tree
    attribute = tree.nodes.new("ShaderNodeAttribute")
    attribute.attribute_type, attribute.attribute_name = "INSTANCER", RANDOM
    for node in [each for each in tree.nodes if each.type == "OBJECT_INFO"]:
        for socket in [link.to_socket for link in node.outputs["Random"].links]:
            tree.links.new(attribute.outputs[2], socket)


def _hashed(name: str) -> int:
    number = 0
    for byte in name.encode():
        number = (number * _BASE + byte) % _BITS
    return number


def _mixed(number: int) -> int:
    """The final mix of Bob Jenkins's lookup3, for the pair (number, 0)."""
    start = 0xDEADBEEF + 8 + 13
    a, b, c = (start + number) % _BITS, start, start
    for shift in (14, 11, 25, 16, 4, 14, 24):
        a, b, c = b, ((c ^ b) - (b << shift | b >> 32 - shift)) % _BITS, a
    return b
