"""What kind of body a game object is, and what it touches."""

from __future__ import annotations

from typing import Any

from ...blend.convert.bodies import FORCE_DRIVEN, SIMULATED, read_body
from ...blend.settings import PhysicsSettings
from ...core.checks import checked_number
from ...core.errors import InvalidValueError
from ...scene.objects import entity_of, runtime_of
from ...scene.objects.body import physics_of, record_of
from .arguments import as_triple
from .body_overrides import NOT_SOLID, BodyNote
from .contacts import KX_CollisionContactPoint
from .live_math import refresh_held
from .mesh import KX_Mesh
from .motion import Motion


def _setting(member: str, name: str) -> Any:
    return property(
        lambda self: getattr(self._settings(), name),
        lambda self, value: self._tune(member, name, value),
    )


def _damping(member: str, name: str) -> Any:
    def write(self: Dynamics, value: Any) -> None:
        share = min(max(checked_number(self._obj.name, member, value), 0.0), 1.0)
        self._tune(member, name, share)

    return _setting(member, name).setter(write)


class Dynamics(Motion):
    __slots__ = ()

    friction, collisionMask = _setting("friction", "friction"), _setting("collisionMask", "mask")
    linearDamping = _damping("linearDamping", "linear_damping")
    angularDamping = _damping("angularDamping", "angular_damping")

    def setDamping(self, linear_damping: float, angular_damping: float) -> None:
        self.linearDamping, self.angularDamping = linear_damping, angular_damping

    @property
    def mass(self) -> float:
        """0 for what is static or suspended, and for a character."""
        own = self._settings()
        has_mass = own.type in FORCE_DRIVEN and not self.isSuspendDynamics
        return own.mass if has_mass else 0.0

    @mass.setter
    def mass(self, mass: float) -> None:
        if checked_number(self._obj.name, "mass", mass, 0.0) and self.mass:
            self._tune("mass", "mass", mass)
        elif mass != self.mass:
            self._warn("mass", "only a dynamic body's can be changed, and not to 0")

    @property
    def gravity(self) -> Any:
        return self._live("gravity", self._gravity, self._set_gravity)

    @gravity.setter
    def gravity(self, gravity: Any) -> None:
        self._set_gravity(gravity)

    def getPhysicsId(self) -> int:
        if self._settings().type == "NO_COLLISION":
            return 0
        return self._scene._api.constraints._id_of(self._note())

    def enableRigidBody(self) -> None:
        self._let_turn("enableRigidBody", "RIGID_BODY")

    def disableRigidBody(self) -> None:
        self._let_turn("disableRigidBody", "DYNAMIC")

    @property
    def isSuspendDynamics(self) -> bool:
        note, body = self._scene._bodies.of.get(entity_of(self._obj)), self._running_body()
        if note and note.is_suspended:
            return True
        if body and body.suspended and not (note and note.is_absent):
            return True
        if not (body and body.type in SIMULATED):
            return False
        return physics_of(body).builder.parenting.is_held_by_parent(record_of(body))

    def suspendDynamics(self, ghost: bool = False) -> None:
        if self._settings().type not in NOT_SOLID and not self._note().is_suspended:
            self._suspend(is_suspended=True, is_ghost=bool(ghost))

    def restoreDynamics(self) -> None:
        self._suspend(is_suspended=False)

    def suspendPhysics(self, freeConstraints: bool = False) -> None:
        self._suspend(is_absent=True)
        if freeConstraints and (body := self._running_body()):
            physics_of(body).joints.leave([entity_of(self._obj)])

    def restorePhysics(self) -> None:
        self._suspend(is_absent=False)

    def reinstancePhysicsMesh(
        self,
        gameObject: Any = None,
        meshObject: Any = None,
        dupli: bool = False,
        evaluated: bool = False,
    ) -> bool:
        """Its shape is fitted to that mesh, or to that object's, by default its own."""
        scene = self._scene
        definition = self._obj if gameObject is None else scene._find(gameObject)
        if not isinstance(meshObject, KX_Mesh | str | None):
            raise InvalidValueError(
                f'"{self._obj.name}": meshObject must be a mesh or its name, not {meshObject!r}'
            )
        mesh = KX_Mesh(scene, meshObject) if isinstance(meshObject, str) else meshObject
        geometry = None if mesh is None else mesh._geometry
        if body := self._running_body():
            entry, physics = record_of(body), physics_of(body)
            entry.geometry = geometry or physics.builder.current_geometry(entity_of(definition))
            entry.has_other_mesh = geometry is not None or definition is not self._obj
            physics.replacements.forget(entry)
            physics.changed(entry)
        return self._settings().type != "NO_COLLISION"

    def replacePhysicsShape(self, gameObject: Any) -> bool:
        model = self._scene._find(gameObject)
        if self._scene._level.runtime.physics.is_off:
            self._warn("replacePhysicsShape", "physics is off, so this does nothing")
            return False
        is_replaced = bool(self._obj.body.replace_shape(model))
        if not is_replaced:
            why = f'it cannot take the shape of "{model.name}"'
            self._warn("replacePhysicsShape", f"{why}: give that a box, a round shape or a hull")
        refresh_held(self._linked().all)
        return is_replaced

    @property
    def collisionCallbacks(self) -> list[Any]:
        if (callbacks := self._note().callbacks) is None:
            self.collisionCallbacks = callbacks = []
        return callbacks

    @collisionCallbacks.setter
    def collisionCallbacks(self, callbacks: list[Any]) -> None:
        if not isinstance(callbacks, list):
            raise InvalidValueError(
                f'"{self._obj.name}": collisionCallbacks must be a list of functions, '
                f"not {callbacks!r}"
            )
        if self._settings().type == "NO_COLLISION":
            self._warn("collisionCallbacks", "it has no collision, so they are never called")
        self._note().callbacks = callbacks
        self._scene._bodies.listen(self._note())

    def collide(self, obj: Any) -> tuple[bool, list[KX_CollisionContactPoint] | None]:
        """Whether they touched in the last tick, and where."""
        other, body = self._scene._find(obj), self._running_body()
        if body:
            physics_of(body).report_contacts(record_of(body))
        for collision in body.collisions if body else ():
            if collision.object is other:
                return True, [KX_CollisionContactPoint(self._obj, collision)]
        return False, None

    def _note(self) -> BodyNote:
        return self._scene._bodies.note(self._obj)

    def _settings(self) -> PhysicsSettings:
        if body := self._running_body():
            return record_of(body).settings
        return read_body(
            entity_of(self._obj).definition, runtime_of(self._obj).converted.scene
        ).settings

    def _suspend(self, **states: bool) -> None:
        vars(note := self._note()).update(states)
        self._scene._bodies.suspend(note)
        runtime_of(self._obj).owner.on_altered(entity_of(self._obj))
        refresh_held(self._linked().all)

    def _gravity(self) -> Any:
        body, scenes = self._running_body(), self._scene._level.runtime.physics.gravity
        return record_of(body).effective_gravity(scenes) if body else scenes

    def _set_gravity(self, gravity: Any) -> None:
        self._tune("gravity", "gravity", as_triple(self._obj.name, "gravity", gravity))
        refresh_held(self._linked().all)

    def _let_turn(self, member: str, kind: str) -> None:
        if (now := self._settings().type) not in FORCE_DRIVEN:
            self._warn(member, "it is not a dynamic body, so this does nothing")
        elif now != kind:
            self._tune(member, "type", kind)

    def _after_parenting(self, ghost: bool) -> None:
        own = entity_of(self._obj).definition
        if (own.is_drawn or own.settings.physics) and self._settings().type not in NOT_SOLID:
            self._suspend(is_ghost_as_child=ghost)

    def _after_unparenting(self, root: Motion) -> None:
        """It goes on as it moved while it was carried."""
        if entity_of(self._obj) in self._scene._bodies.of:
            self._suspend(is_ghost_as_child=False, is_suspended=False)
        if (body := self._running_body()) and body.dynamic and (carrier := root._running_body()):
            self.setLinearVelocity(carrier.velocity_at(self._beside((0.0, 0.0, 0.0))))
            if body.type == "RIGID_BODY":
                self.setAngularVelocity(root.getAngularVelocity())
