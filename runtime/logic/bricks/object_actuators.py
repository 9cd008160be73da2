"""The actuators that add, end or alter an object."""

from typing import Any

from ...scene.entities.table import Entity
from ...scene.objects import entity_of
from ..bge.mesh import KX_Mesh
from .actuator import SCA_IActuator
from .attributes import Named, Numbered, Other, Setting
from .constants import DYNAMICS, PARENT_MODES, STATE_CHANGES

_DYNAMICS = {
    "RESTORE_DYNAMICS": "restoreDynamics", "SUSPEND_DYNAMICS": "suspendDynamics",
    "ENABLE_RIGID_BODY": "enableRigidBody", "DISABLE_RIGID_BODY": "disableRigidBody",
    "RESTORE_PHYSICS": "restorePhysics", "SUSPEND_PHYSICS": "suspendPhysics",
}  # fmt: skip


class SCA_AddObjectActuator(SCA_IActuator):
    object, time = Other(prefers_active=False), Setting("time")
    linearVelocity, angularVelocity = Setting("linear_velocity"), Setting("angular_velocity")

    _last: Entity | None = None

    @property
    def objectLastCreated(self) -> Any:
        return self._proxy_of(self._last)

    def instantAddObject(self) -> None:
        if (template := self._needed_other()) is None:
            return
        own = self._set
        copy = self._bricks.scene.addObject(template, self.owner, own.time)
        self._last = entity_of(copy._obj)
        if any(own.linear_velocity):
            copy.setLinearVelocity(own.linear_velocity, own.local_linear_velocity)
        if any(own.angular_velocity):
            copy.setAngularVelocity(own.angular_velocity, own.local_angular_velocity)

    def _act(self) -> None:
        self.instantAddObject()

    def _find(self, obj: Any) -> Entity | None:
        """Never a fellow copy, which may end. One that is in no scene is loaded as a template."""
        templates = self._bricks.level.runtime.templates
        found = self._board.find(obj, prefers_fellow=False)
        return templates.complete(found) if found else templates.load(obj)


class SCA_EndObjectActuator(SCA_IActuator):
    def _act(self) -> None:
        self.owner.endObject()


class _Mesh(Named):
    def _shown(self, brick: Any, value: Any) -> Any:
        return value and KX_Mesh(brick._bricks.scene, value.name)


class SCA_ReplaceMeshActuator(SCA_IActuator):
    mesh = _Mesh("mesh", "meshes")
    useDisplayMesh, usePhysicsMesh = Setting("use_display_mesh"), Setting("use_physics_mesh")

    def instantReplaceMesh(self) -> None:
        own = self._set
        if own.mesh is None and own.use_physics_mesh:
            self.owner.reinstancePhysicsMesh()
        elif own.mesh is None:
            self._complain("has no mesh")
        else:
            mesh = own.mesh if own.use_display_mesh else own.mesh.name
            self.owner.replaceMesh(mesh, own.use_display_mesh, own.use_physics_mesh)

    def _act(self) -> None:
        self.instantReplaceMesh()


class SCA_DynamicActuator(SCA_IActuator):
    mode, mass = Numbered("operation", DYNAMICS), Setting("mass")

    def _act(self) -> None:
        if self._set.operation == "SET_MASS":
            self.owner.mass = self._set.mass
        else:
            getattr(self.owner, _DYNAMICS[self._set.operation])()


class SCA_ParentActuator(SCA_IActuator):
    object, mode, ghost = Other(), Numbered("mode", PARENT_MODES), Setting("ghost")
    compound = True  # Scripts may set it, but a child is a part of any Compound parent.

    def _act(self) -> None:
        if self._set.mode == "REMOVE":
            self.owner.removeParent()
        elif (parent := self._needed_other()) is not None:
            self.owner.setParent(parent, ghost=self._set.ghost)


class SCA_VisibilityActuator(SCA_IActuator):
    visibility, useRecursion = Setting("visible"), Setting("children")

    def _act(self) -> None:
        self.owner.setVisible(self._set.visible, self._set.children)


class SCA_StateActuator(SCA_IActuator):
    operation, mask = Numbered("mode", STATE_CHANGES), Setting("states")

    def _goes_first(self) -> bool:
        return True

    def _act(self) -> None:
        now, bits = self._board.state, self._set.states
        results = {"SET": bits, "ADD": now | bits, "REMOVE": now & ~bits, "CHANGE": now ^ bits}
        self._board.set_state(results[self._set.mode])
