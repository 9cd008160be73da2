"""The actuators that add, end or alter an object."""

from typing import Any

from ...scene.entities.table import Entity
from ..bge.mesh import KX_Mesh
from ..bge.proxy import entity_behind
from .actuator import SCA_IActuator
from .attributes import Named, Numbered, Setting, Target
from .constants import DYNAMICS, PARENT_MODES, STATE_CHANGES

_DYNAMICS = {
    "RESTORE_DYNAMICS": "restoreDynamics", "SUSPEND_DYNAMICS": "suspendDynamics",
    "ENABLE_RIGID_BODY": "enableRigidBody", "DISABLE_RIGID_BODY": "disableRigidBody",
    "RESTORE_PHYSICS": "restorePhysics", "SUSPEND_PHYSICS": "suspendPhysics",
}  # fmt: skip


class SCA_AddObjectActuator(SCA_IActuator, kind="EDIT_OBJECT"):
    """Spawns a copy of an object, where its own object is."""

    object, time = Target(prefers_active=False), Setting("time")
    linearVelocity, angularVelocity = Setting("linear_velocity"), Setting("angular_velocity")

    _last: Entity | None = None

    @property
    def objectLastCreated(self) -> Any:
        return self._proxy_of(self._last)

    def instantAddObject(self) -> None:
        if (template := self._needed_target()) is None:
            return
        own = self._settings
        copy = self._bricks.scene.addObject(template, self.owner, own.time)
        self._last = entity_behind(copy)
        if any(own.linear_velocity):
            copy.setLinearVelocity(own.linear_velocity, own.local_linear_velocity)
        if any(own.angular_velocity):
            copy.setAngularVelocity(own.angular_velocity, own.local_angular_velocity)

    _act = instantAddObject

    def _find(self, obj: Any) -> Entity | None:
        """The template: never a spawned copy, which may end. One that is in no scene is loaded."""
        templates = self._bricks.level.runtime.templates
        found = self._owner.find(obj, prefers_own_group=False)
        return templates.complete(found) if found else templates.load(obj)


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
        if self._settings.operation == "SET_MASS":
            self.owner.mass = self._settings.mass
        else:
            getattr(self.owner, _DYNAMICS[self._settings.operation])()


class SCA_ParentActuator(SCA_IActuator, kind="PARENT"):
    """Sets or removes its object's parent."""

    object, mode, ghost = Target(), Numbered("mode", PARENT_MODES), Setting("ghost")
    compound = True  # Scripts may set it, but a child is a part of any Compound parent.

    def _act(self) -> None:
        if self._settings.mode == "REMOVE":
            self.owner.removeParent()
        elif (parent := self._needed_target()) is not None:
            self.owner.setParent(parent, ghost=self._settings.ghost)


class SCA_VisibilityActuator(SCA_IActuator, kind="VISIBILITY"):
    """Shows or hides its object."""

    visibility, useRecursion = Setting("visible"), Setting("children")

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
