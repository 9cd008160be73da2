"""The part of a game object that has its body's settings, its shape and its collisions."""

from functools import partial
from typing import Any

from mathutils import Vector

from ...blend.convert.bodies import FORCE_DRIVEN, NOT_SOLID, SIMULATED
from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...scene.objects.body import physics_of, record_of
from .arguments import as_triple
from .bodies import body_settings, override_of, running_body, set_body_setting, set_suspension
from .contacts import KX_CollisionContactPoint
from .live_math import refresh_held
from .mesh import KX_Mesh
from .proxy import ObjectProxy, find_proxy, links_of, warn


def _setting(member: str, name: str) -> Any:
    return property(
        lambda self: getattr(body_settings(self), name),
        lambda self, value: set_body_setting(self, member, name, value),
    )


def _damping(member: str, name: str) -> Any:
    def write(self: ObjectProxy, value: Any) -> None:
        damping = min(max(checked_number(self._obj.name, member, value), 0.0), 1.0)
        set_body_setting(self, member, name, damping)

    return _setting(member, name).setter(write)


def gravity_of(proxy: ObjectProxy) -> Any:
    body, of_scene = running_body(proxy), proxy._adapter.runtime.physics.gravity
    return record_of(body).effective_gravity(of_scene) if body else of_scene


def set_gravity(proxy: ObjectProxy, gravity: Any) -> None:
    set_body_setting(proxy, "gravity", "gravity", as_triple(proxy._obj.name, "gravity", gravity))
    refresh_held(links_of(proxy).all)


class Dynamics(ObjectProxy):
    __slots__ = ()

    friction, collisionMask = _setting("friction", "friction"), _setting("collisionMask", "mask")
    linVelocityMin = _setting("linVelocityMin", "min_speed")
    linVelocityMax = _setting("linVelocityMax", "max_speed")
    angularVelocityMin = _setting("angularVelocityMin", "min_spin")
    angularVelocityMax = _setting("angularVelocityMax", "max_spin")
    linearDamping = _damping("linearDamping", "linear_damping")
    angularDamping = _damping("angularDamping", "angular_damping")

    def setDamping(self, linear_damping: float, angular_damping: float) -> None:
        self.linearDamping, self.angularDamping = linear_damping, angular_damping

    @property
    def mass(self) -> float:
        """Its mass: 0 for what is static or suspended, and for a character."""
        own = body_settings(self)
        has_mass = own.type in FORCE_DRIVEN and not self.isSuspendDynamics
        return own.mass if has_mass else 0.0

    @mass.setter
    def mass(self, mass: float) -> None:
        if checked_number(self._obj.name, "mass", mass, 0.0) and self.mass:
            set_body_setting(self, "mass", "mass", mass)
        elif mass != self.mass:
            warn(self, "mass", "only a dynamic body's can be changed, and not to 0")

    def _live_gravity(self) -> Any:
        read, write = partial(gravity_of, self), partial(set_gravity, self)
        return links_of(self).vector("gravity", read, write)

    gravity = property(_live_gravity, set_gravity)

    @property
    def localInertia(self) -> Vector:
        body = running_body(self) if self.mass else None
        return Vector(record_of(body).body.inertia().diagonal().tolist()) if body else Vector()

    def getReactionForce(self) -> Vector:
        """Zero, as in every old engine that had Bullet."""
        return Vector()

    def setCollisionMargin(self, margin: float) -> None:
        margin = checked_number(self._obj.name, "margin", margin, 0.0, 1e3)
        if body := running_body(self):
            record_of(body).margin = margin
            physics_of(body).changed(record_of(body))

    def setCcdMotionThreshold(self, ccd_motion_threshold: float) -> None:
        """Turn Fast on, or with 0 off. Rapier itself decides from which speed to sweep."""
        threshold = checked_number(self._obj.name, "threshold", ccd_motion_threshold, 0.0)
        if body := running_body(self):
            body.is_fast = threshold > 0.0

    def setCcdSweptSphereRadius(self, ccd_swept_sphere_radius: float) -> None:
        """Only check it: Rapier sweeps the whole shape, and not a sphere inside it."""
        checked_number(self._obj.name, "radius", ccd_swept_sphere_radius, 0.0)

    def getPhysicsId(self) -> int:
        if body_settings(self).type == "NO_COLLISION":
            return 0
        return self._adapter.physics_ids.id_of(override_of(self))

    def enableRigidBody(self) -> None:
        self._set_dynamic_type("enableRigidBody", "RIGID_BODY")

    def disableRigidBody(self) -> None:
        self._set_dynamic_type("disableRigidBody", "DYNAMIC")

    @property
    def isSuspendDynamics(self) -> bool:
        override, body = self._adapter.bodies.of.get(self._bge_entity), running_body(self)
        if override and override.is_suspended:
            return True
        if body and body.suspended and not (override and override.is_absent):
            return True
        if not (body and body.type in SIMULATED):
            return False
        return physics_of(body).parenting.is_held_by_parent(record_of(body))

    def suspendDynamics(self, ghost: bool = False) -> None:
        kind, engine = body_settings(self).type, self._adapter.runtime.converted.engine
        is_exempt = kind in NOT_SOLID or (kind == "CHARACTER" and engine.has_bullet_character)
        if not (is_exempt or override_of(self).is_suspended):
            set_suspension(self, is_suspended=True, is_ghost=bool(ghost))

    def restoreDynamics(self) -> None:
        set_suspension(self, is_suspended=False)

    def suspendPhysics(self, freeConstraints: bool = False) -> None:
        set_suspension(self, is_absent=True)
        if freeConstraints and (body := running_body(self)):
            physics_of(body).joints.leave([self._bge_entity])

    def restorePhysics(self) -> None:
        set_suspension(self, is_absent=False)

    def reinstancePhysicsMesh(
        self,
        gameObject: Any = None,
        meshObject: Any = None,
        dupli: bool = False,
        evaluated: bool = False,
    ) -> bool:
        """Fit its collider to that mesh, or to that object's, by default its own."""
        model = (self if gameObject is None else find_proxy(self._adapter, gameObject))._bge_entity
        if not isinstance(meshObject, KX_Mesh | str | None):
            raise InvalidValueError(
                f'"{self._obj.name}": meshObject must be a mesh or its name, not {meshObject!r}'
            )
        mesh = KX_Mesh(self._adapter, meshObject) if isinstance(meshObject, str) else meshObject
        geometry = None if mesh is None else mesh._geometry
        runtime, has_body = self._adapter.runtime, body_settings(self).type != "NO_COLLISION"
        if has_body and runtime.converted.engine.rays_hit_shapes and not runtime.physics.is_off:
            runtime.physics.start()  # It keeps the shape, which rays hit.
        if body := running_body(self):
            record, physics = record_of(body), physics_of(body)
            is_other = geometry is not None or model is not self._bge_entity
            fitted = geometry or physics.builder.current_geometry(model)
            physics.set_geometry(record, fitted, is_other)
            self._adapter.level.on_altered(self._bge_entity)
        return has_body

    def replacePhysicsShape(self, gameObject: Any) -> bool:
        model = find_proxy(self._adapter, gameObject)._obj
        if self._adapter.runtime.physics.is_off:
            warn(self, "replacePhysicsShape", "physics is off, so this does nothing")
            return False
        is_replaced = bool(self._obj.body.replace_shape(model))
        if not is_replaced:
            why = f'it cannot take the shape of "{model.name}"'
            warn(self, "replacePhysicsShape", f"{why}: give that a box, a round shape or a hull")
        refresh_held(links_of(self).all)
        self._adapter.level.on_altered(self._bge_entity)
        return is_replaced

    @property
    def collisionCallbacks(self) -> list[Any]:
        if (callbacks := override_of(self).callbacks) is None:
            self.collisionCallbacks = callbacks = []
        return callbacks

    @collisionCallbacks.setter
    def collisionCallbacks(self, callbacks: list[Any]) -> None:
        if not isinstance(callbacks, list):
            raise InvalidValueError(
                f'"{self._obj.name}": collisionCallbacks must be a list of functions, '
                f"not {callbacks!r}"
            )
        if body_settings(self).type == "NO_COLLISION":
            warn(self, "collisionCallbacks", "it has no collision, so they are never called")
        override_of(self).callbacks = callbacks
        self._adapter.bodies.listen(override_of(self))

    def collide(self, obj: Any) -> tuple[bool, list[KX_CollisionContactPoint] | None]:
        """Whether they touched in the last tick, and where."""
        other, body = find_proxy(self._adapter, obj)._obj, running_body(self)
        if body:
            physics_of(body).report_contacts(record_of(body))
        for collision in body.collisions if body else ():
            if collision.object is other:
                return True, [KX_CollisionContactPoint(self._obj, collision)]
        return False, None

    def _set_dynamic_type(self, member: str, kind: str) -> None:
        if (now := body_settings(self).type) not in FORCE_DRIVEN:
            warn(self, member, "it is not a dynamic body, so this does nothing")
        elif now != kind:
            if kind == "DYNAMIC" and (body := running_body(self)):
                record_of(body).body.set_velocity((0.0, 0.0, 0.0), is_angular=True)
            set_body_setting(self, member, "type", kind)
