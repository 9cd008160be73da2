"""The state of `bge` that outlasts a scene."""

from ...session.level import Level
from ...session.session import Session
from .body_overrides import PhysicsIds
from .scene import KX_Scene
from .scene_adapter import SceneAdapter


class SessionAdapter:
    """What `bge` keeps for one play, which its modules and the logic bricks share."""

    def __init__(self, session: Session) -> None:
        self.session, self.physics_ids = session, PhysicsIds()
        self.scenes: dict[Level, KX_Scene] = {}
        self.controller: object = None  # The Python controller that is running.

    def scene_of(self, level: Level) -> KX_Scene:
        if level not in self.scenes:
            self.scenes[level] = KX_Scene(level, self.physics_ids)
        return self.scenes[level]

    def adapter_of(self, level: Level) -> SceneAdapter:
        return (self.scenes.get(level) or self.scene_of(level))._adapter
