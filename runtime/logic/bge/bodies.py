"""A game object's physics body, for all that need it. Reading never starts the simulation."""

from typing import Any

from ...blend.convert.bodies import read_body
from ...blend.settings import PhysicsSettings
from ...scene.objects.body import Body, record_of
from .body_overrides import BodyOverride
from .live_math import refresh_held
from .proxy import ObjectProxy, links_of, warn


def running_body(proxy: ObjectProxy) -> Body | None:
    return proxy._obj.body if proxy._adapter.bodies.is_simulated(proxy._obj) else None


def override_of(proxy: ObjectProxy) -> BodyOverride:
    return proxy._adapter.bodies.ensure(proxy._obj)


def body_settings(proxy: ObjectProxy) -> PhysicsSettings:
    if body := running_body(proxy):
        return record_of(body).settings
    return read_body(proxy._bge_entity.definition, proxy._adapter.runtime.converted.scene).settings


def set_body_setting(proxy: ObjectProxy, member: str, setting: str, value: Any) -> None:
    """Change a setting of its body. `member` is what a warning calls it."""
    if proxy._adapter.runtime.physics.is_off:
        warn(proxy, member, "physics is off, so this does nothing")
    else:
        setattr(proxy._obj.body, setting, value)


def set_suspension(proxy: ObjectProxy, **states: bool) -> None:
    """Change those flags of its `BodyOverride`, and apply them."""
    vars(override := override_of(proxy)).update(states)
    proxy._adapter.bodies.apply_suspension(override)
    proxy._adapter.level.on_altered(proxy._bge_entity)
    refresh_held(links_of(proxy).all)
