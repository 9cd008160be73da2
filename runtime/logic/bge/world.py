"""A scene's world: the sky, ambient light and mist that imported materials read."""

from typing import Any

from mathutils import Color, Vector

from ...core.checks import checked_number, checked_numbers
from ...scene.objects.animated import World
from ...scene.objects.write_through import bound
from ...session.level import Level

_EXPONENTS = 2.0, 1.0, 0.5  # Of each type of mist.


class _Setting:
    """One of the world's custom properties. In a world that was not imported, it is only kept."""

    def __init__(self, key: str, default: Any) -> None:
        self._key, self._default = "bge_" + key, default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, info: Any, owner: type) -> Any:
        if info is None:
            return self
        if not isinstance(self._default, tuple):
            return type(self._default)(self._read(info))
        return bound(Color, lambda: tuple(self._read(info)), lambda new: self.__set__(info, new))

    def __set__(self, info: "KX_WorldInfo", value: Any) -> None:
        if isinstance(self._default, tuple):
            given = value[:3] if isinstance(value, list | tuple | Vector | Color) else value
            value = checked_numbers("The world", self._name, given, (3,)).tolist()
        else:
            value = checked_number("The world", self._name, value)
        if world := self._world(info):
            world.set_value(f'["{self._key}"]', value)
        else:
            why = "only a world that was imported from 2.7x or UPBGE 0.2 has this; it is just kept"
            info._level.session.warn(f"KX_WorldInfo.{self._name.lstrip('_')}", why)
            info._kept[self._key] = value

    def _read(self, info: "KX_WorldInfo") -> Any:
        world = self._world(info)
        return (
            world.value(f'["{self._key}"]') if world else info._kept.get(self._key, self._default)
        )

    def _world(self, info: "KX_WorldInfo") -> World | None:
        runtime = info._level.runtime
        has_it = runtime.world and self._key in runtime.world.definition.object
        return World(runtime, runtime.world) if has_it else None


class KX_WorldInfo:
    __slots__ = ("_kept", "_level")

    KX_MIST_QUADRATIC, KX_MIST_LINEAR, KX_MIST_INV_QUADRATIC = 0, 1, 2

    mistEnable, mistIntensity = _Setting("mist", False), _Setting("mist_intensity", 0.0)
    mistStart, mistDistance = _Setting("mist_start", 5.0), _Setting("mist_depth", 25.0)
    horizonColor = _Setting("horizon_color", (0.05, 0.05, 0.05))
    backgroundColor = _Setting("horizon_color", (0.05, 0.05, 0.05))
    mistColor = _Setting("horizon_color", (0.05, 0.05, 0.05))
    zenithColor = _Setting("zenith_color", (0.01, 0.01, 0.01))
    ambientColor = _Setting("ambient_color", (0.0, 0.0, 0.0))
    envLightEnergy = _Setting("environment_energy", 0.0)
    envLightColor = _Setting("environment_from_sky", 0)
    exposure, range = _Setting("exposure", 0.0), _Setting("range", 1.0)
    _mistType = _Setting("mist_exponent", 2.0)

    def __init__(self, level: Level) -> None:
        self._level, self._kept = level, dict[str, Any]()

    @property
    def envLightEnabled(self) -> bool:
        return bool(self.envLightEnergy)

    @property
    def mistType(self) -> int:
        return min((0, 1, 2), key=lambda each: abs(_EXPONENTS[each] - self._mistType))

    @mistType.setter
    def mistType(self, kind: int) -> None:
        self._mistType = _EXPONENTS[int(checked_number("The world", "mistType", kind, 0, 2))]
