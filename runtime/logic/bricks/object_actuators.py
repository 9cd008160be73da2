"""The actuators that add, end or alter an object."""

import math
from typing import Any

from ...core.checks import checked_number
from ...core.errors import PlaygraphError
from ...scene.entities.table import Entity
from ...scene.objects import object_at, runtime_of
from ...scene.queries.particles import burst_at
from ..bge.mesh import KX_Mesh
from ..bge.proxy import entity_behind
from .actuator import SCA_IActuator
from .attributes import Named, Numbered, Setting, Target
from .constants import DYNAMICS, PARENT_MODES, STATE_CHANGES

_STORED_RATE = 60  # A life is stored in sixtieths of a second.
_DYNAMICS = {
    "RESTORE_DYNAMICS": "restoreDynamics", "SUSPEND_DYNAMICS": "suspendDynamics",
    "ENABLE_RIGID_BODY": "enableRigidBody", "DISABLE_RIGID_BODY": "disableRigidBody",
    "RESTORE_PHYSICS": "restorePhysics", "SUSPEND_PHYSICS": "suspendPhysics",
}  # fmt: skip


def launch(copy: Any, own: Any) -> None:
    """Give a spawned object the velocities in an actuator's settings."""
    if any(own.linear_velocity):
        copy.setLinearVelocity(own.linear_velocity, own.local_linear_velocity)
    if any(own.angular_velocity):
        copy.setAngularVelocity(own.angular_velocity, own.local_angular_velocity)


class SCA_AddObjectActuator(SCA_IActuator, kind="EDIT_OBJECT"):
    """Spawns a copy of an object, where its own object is."""

    object = Target(prefers_active=False)
    linearVelocity, angularVelocity = Setting("linear_velocity"), Setting("angular_velocity")

    _last: Entity | None = None

    @property
    def objectLastCreated(self) -> Any:
        return self._proxy_of(self._last)

    @property
    def time(self) -> float:
        """The life in its engine's frames. Import rounded it up to whole sixtieths."""
        frames = self._frames()
        return int(frames) if isinstance(self._settings.time, int) else round(frames, 9)

    @time.setter
    def time(self, frames: float) -> None:
        engine, label = self._bricks.engine, f"time of {self.name}"
        least = -math.inf if engine.clamps_settings else 0.0
        frames = max(checked_number(self._owner.obj.name, label, frames, least), 0.0)
        self._settings.time = frames * _STORED_RATE / engine.life_frames_a_second

    def instantAddObject(self) -> None:
        if (template := self._needed_target()) is None:
            return
        own = self._settings
        copy = self._bricks.scene.addObject(template, self.owner, self._frames())
        self._last = entity_behind(copy)
        launch(copy, own)

    _act = instantAddObject

    def _frames(self) -> float:
        return float(self._settings.time * self._bricks.engine.life_frames_a_second / _STORED_RATE)

    def _find(self, obj: Any) -> Entity | None:
        """The template: never a spawned copy, which may end. One that is in no scene is loaded."""
        templates = self._bricks.level.runtime.templates
        found = self._owner.find(obj, prefers_own_group=False)
        return templates.complete(found) if found else templates.load(obj)


class SCA_BurstActuator(SCA_IActuator, kind="EDIT_OBJECT", modes="BURST"):
    """Fires a burst of its object's particles, or of another's where its object is."""

    object, count = Target(prefers_active=False), Setting("count")

    def _act(self) -> None:
        own, obj, is_own = self._settings, self._owner.obj, self._settings.object is None
        if is_own or (other := self._needed_target()) is not None:
            emitter = obj if is_own else object_at(runtime_of(obj), entity_behind(other).slot)
            try:
                burst_at(runtime_of(obj), emitter, None if is_own else obj, own.count or None, None)
            except PlaygraphError as error:
                self._report(f"fires nothing: {error}")

    _find = SCA_AddObjectActuator._find


class SCA_EndObjectActuator(SCA_IActuator, kind="EDIT_OBJECT", modes="END"):
    """Destroys its object."""

    def _act(self) -> None:
        self.owner.endObject()


class _Mesh(Named):
    """A mesh, which scripts see as a `KX_Mesh`."""

    def _shown(self, brick: Any, value: Any) -> Any:
        return value and KX_Mesh(brick._bricks.adapter, value.name)


class SCA_ReplaceMeshActuator(SCA_IActuator, kind="EDIT_OBJECT", modes="REPLACE_MESH"):
    """Replaces the mesh that is drawn, the collider's, or both."""

    mesh = _Mesh("mesh", "meshes")
    useDisplayMesh, usePhysicsMesh = Setting("use_display_mesh"), Setting("use_physics_mesh")

    def instantReplaceMesh(self) -> None:
        own = self._settings
        if own.mesh is None and own.use_physics_mesh:
            self.owner.reinstancePhysicsMesh()
        elif own.mesh is None:
            self._report("has no mesh")
        else:
            mesh = own.mesh if own.use_display_mesh else own.mesh.name
            self.owner.replaceMesh(mesh, own.use_display_mesh, own.use_physics_mesh)

    _act = instantReplaceMesh


class SCA_DynamicActuator(SCA_IActuator, kind="EDIT_OBJECT", modes="DYNAMICS"):
    """Suspends or restores its body, or changes its type or mass."""

    mode, mass = Numbered("operation", DYNAMICS), Setting("mass")

    def _act(self) -> None:
        own, owner = self._settings, self.owner
        if own.operation == "SET_MASS":
            owner.mass = own.mass
            return
        is_recursive = own.children and own.operation.endswith("PHYSICS")
        arguments = [own.free_joints] if own.operation == "SUSPEND_PHYSICS" else []
        for each in (owner, *(owner.childrenRecursive if is_recursive else ())):
            getattr(each, _DYNAMICS[own.operation])(*arguments)


class SCA_ParentActuator(SCA_IActuator, kind="PARENT"):
    """Sets or removes its object's parent."""

    object, mode, ghost = Target(), Numbered("mode", PARENT_MODES), Setting("ghost")
    compound = Setting("compound")

    def _act(self) -> None:
        if self._settings.mode == "REMOVE":
            self.owner.removeParent()
        elif (parent := self._needed_target()) is not None:
            self.owner.setParent(parent, self._settings.compound, self._settings.ghost)


class SCA_VisibilityActuator(SCA_IActuator, kind="VISIBILITY"):
    """Shows or hides its object."""

    visibility, useRecursion = Setting("visible"), Setting("children")
    useOcclusion = False  # Scripts may set it. It only spared the old engine some drawing.

    def _act(self) -> None:
        self.owner.setVisible(self._settings.visible, self._settings.children)


class SCA_StateActuator(SCA_IActuator, kind="STATE"):
    """Changes its object's state mask, before other actuators run."""

    operation, mask = Numbered("mode", STATE_CHANGES), Setting("states")

    def _goes_first(self) -> bool:
        return True

    def _act(self) -> None:
        now, bits = self._owner.state, self._settings.states
        results = {"SET": bits, "ADD": now | bits, "REMOVE": now & ~bits, "CHANGE": now ^ bits}
        self._owner.set_state(results[self._settings.mode])
