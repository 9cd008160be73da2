"""The data-blocks that are animated as parts of an object, each named by its path from it."""

from typing import Any

Part = tuple[str | int, ...]  # Such as ("data", "shape_keys"); () is the object itself.
MATERIALS = "material_slots"


def part_of(block: Any, part: Part) -> Any:
    for step in part:
        block = block[step] if isinstance(step, int) else getattr(block, step)
    return block


def owned_parts(block: Any, path: Part = ()) -> dict[Part, Any]:
    """The block and the embedded data-blocks that are copied with it, by path."""
    parts = {path: block}
    for name in ("shape_keys", "node_tree"):
        if (part := getattr(block, name, None)) is not None:
            parts[*path, name] = part
    return parts


def shaping_parts(block: Any) -> dict[Part, Any]:
    """The owned parts of a block and, for an object, those of its data."""
    data = getattr(block, "data", None)
    return owned_parts(block) | (owned_parts(data, ("data",)) if data else {})


def all_parts(block: Any) -> dict[Part, Any]:
    parts = shaping_parts(block)
    for index, slot in enumerate(getattr(block, MATERIALS, ())):
        if slot.material:
            parts |= owned_parts(slot.material, (MATERIALS, index, "material"))
    return parts


def animated(parts: dict[Part, Any]) -> dict[Part, Any]:
    return {path: part for path, part in parts.items() if getattr(part, "animation_data", None)}


def animated_parts(block: Any) -> dict[Part, Any]:
    return animated(owned_parts(block))


def split_material(block: Any, part: Part) -> tuple[Any, Part]:
    """The block that evaluates a part, and the path from it. A material evaluates its own."""
    return (part_of(block, part[:3]), part[3:]) if is_material(part) else (block, part)


def is_material(part: Part) -> bool:
    return part[:1] == (MATERIALS,)
