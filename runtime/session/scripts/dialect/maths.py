"""mathutils as it was: `*` for what is now `@`, and UPBGE's colour with alpha."""

from typing import Any

import mathutils
from mathutils import Matrix, Quaternion, Vector, noise

_KINDS: Any = Matrix, Quaternion, Vector
_OWN_PRODUCTS = {kind.__mul__ for kind in _KINDS}
_NUMBERS = frozenset((float, int))
# In the order of the numbers that stood for them.
_NOISE_BASES = {
    "BLENDER": "BLENDER", "STDPERLIN": "PERLIN_ORIGINAL", "NEWPERLIN": "PERLIN_NEW",
    **{name: name for name in ("VORONOI_F1", "VORONOI_F2", "VORONOI_F3", "VORONOI_F4")},
    **{name: name for name in ("VORONOI_F2F1", "VORONOI_CRACKLE", "CELLNOISE")},
}  # fmt: skip
_METRICS = (
    "DISTANCE", "DISTANCE_SQUARED", "MANHATTAN", "CHEBYCHEV", "MINKOVSKY_HALF", "MINKOVSKY_FOUR",
    "MINKOVSKY",
)  # fmt: skip
# By function: how many arguments it needs, and the keywords that the others have become.
_NOISE_KEYWORDS = {
    "noise": (1, "noise_basis"),
    "noise_vector": (1, "noise_basis"),
    "turbulence": (3, "noise_basis amplitude_scale frequency_scale"),
    "turbulence_vector": (3, "noise_basis amplitude_scale frequency_scale"),
    "fractal": (4, "noise_basis"),
    "multi_fractal": (4, "noise_basis"),
    "hetero_terrain": (5, "noise_basis"),
    "hybrid_multi_fractal": (6, "noise_basis"),
    "ridged_multi_fractal": (6, "noise_basis"),
    "variable_lacunarity": (2, "noise_type1 noise_type2"),
    "voronoi": (1, "distance_metric exponent"),
    "random_unit_vector": (0, "size"),
}


def multiply(left: Any, right: Any) -> Any:
    """2.79's `*`. For each pair that it took, today's `@` gives the same, and refuses the rest."""
    if type(right) in _NUMBERS or type(left) in _NUMBERS:
        return left * right
    is_pair = isinstance(left, _KINDS) and isinstance(right, _KINDS)
    return left @ right if is_pair and type(left).__mul__ in _OWN_PRODUCTS else left * right


def multiply_in_place(left: Any, right: Any) -> Any:
    """2.79's `*=`, which made a new matrix or quaternion, and only scaled a vector."""
    if type(left) not in _NUMBERS:
        if isinstance(left, (Matrix, Quaternion)):
            return multiply(left, right)
        if isinstance(left, Vector) and isinstance(right, _KINDS):
            raise TypeError(f"A vector can be scaled with *=, but not by a {type(right).__name__}")
    left *= right
    return left


def _of_rgb(name: str) -> property:
    def write(colour: Any, value: Any) -> None:
        setattr(rgb := mathutils.Color(colour[:3]), name, value)
        colour[:3] = rgb[:]

    return property(lambda colour: getattr(mathutils.Color(colour[:3]), name), write)


class ColorWithAlpha(Vector):
    """A `Color` of four numbers."""

    r, g, b, a = (vars(Vector)[axis] for axis in "xyzw")
    h, s, v, hsv = map(_of_rgb, ("h", "s", "v", "hsv"))


class _AnyColor(type):
    def __instancecheck__(cls, value: Any) -> bool:
        is_colour = cls is Color and isinstance(value, (mathutils.Color, ColorWithAlpha))
        return is_colour or super().__instancecheck__(value)


class Color(mathutils.Color, metaclass=_AnyColor):
    """`mathutils.Color`, which also takes four numbers."""

    def __new__(cls, rgb: Any = (0.0, 0.0, 0.0)) -> Any:
        if len(rgb := tuple(rgb)) == 4:
            return ColorWithAlpha(rgb)
        return mathutils.Color(rgb) if cls is Color else super().__new__(cls, rgb)  # type: ignore[call-arg]


def noise_members() -> dict[str, Any]:
    """What `mathutils.noise` had: constants, and optional arguments by position."""

    def positional(function: Any, count: int, keywords: str) -> Any:
        def call(*given: Any, **named: Any) -> Any:
            for key, value in zip(keywords.split(), given[count:], strict=False):
                if isinstance(value, int) and key.startswith(("noise", "distance")):
                    names = _METRICS if key == "distance_metric" else [*_NOISE_BASES.values()]
                    value = names[min(value, len(names) - 1)]
                named[key] = value
            return function(*given[:count], **named)

        return call

    members = {
        name: positional(getattr(noise, name), *how) for name, how in _NOISE_KEYWORDS.items()
    }
    for group, names in (("types", _NOISE_BASES), ("distance_metrics", _METRICS)):
        members[group] = type(group, (), {name: number for number, name in enumerate(names)})
    return members
