"""The actuators that change the scenes in play, or the whole game."""

from ...session.level_changes import add_level, replace_level
from .actuator import SCA_IActuator
from .attributes import Named, Numbered, Setting, Target
from .constants import GAME_MODES, SCENE_MODES


class SCA_SceneActuator(SCA_IActuator, kind="SCENE"):
    """Adds, replaces, removes, restarts or suspends a scene, or sets its camera."""

    mode, scene, camera = Numbered("mode", SCENE_MODES), Named("scene", "scenes"), Target()

    @property
    def useRestart(self) -> bool:
        return bool(self._settings.mode == "RESTART")

    @useRestart.setter
    def useRestart(self, restarts: bool) -> None:
        """Do nothing, as in BGE, where only `mode` counted."""

    def _act(self) -> None:
        own, here, session = self._settings, self._bricks.scene, self._bricks.level.session
        if own.mode == "RESTART":
            here.restart()
        elif own.mode == "CAMERA":
            camera = self.owner if own.object is None else self._needed_target()
            if camera is not None:
                here.active_camera = camera
        elif own.scene is None:
            self._report("has no scene")
        elif own.mode == "SET":
            replace_level(self._bricks.level, own.scene)
        elif own.mode.startswith("ADD"):
            add_level(session, own.scene, own.mode == "ADD_OVERLAY")
        elif playing := self._bricks.api.logic.getSceneList().get(own.scene.name):
            calls = {"REMOVE": playing.end, "SUSPEND": playing.suspend, "RESUME": playing.resume}
            calls[own.mode]()


class SCA_GameActuator(SCA_IActuator, kind="GAME"):
    """Quits or restarts the game, starts another, or saves or loads `globalDict`."""

    mode, fileName = Numbered("mode", GAME_MODES), Setting("file")

    def _act(self) -> None:
        logic, mode = self._bricks.api.logic, self._settings.mode
        if mode == "SAVE" and not (logic.globalDict or self._bricks.level.session.allows_scripts):
            return  # The scripts that fill it were skipped, and a saved game would be wiped.
        if mode == "START" and not self.fileName:
            self._report("has no file")
            return
        {
            "START": lambda: logic.startGame(self.fileName),
            "SCREENSHOT": lambda: self._bricks.api.modules["bge.render"].makeScreenshot(
                self.fileName
            ),
            "QUIT": logic.endGame,
            "RESTART": logic.restartGame,
            "SAVE": logic.saveGlobalDict,
            "LOAD": logic.loadGlobalDict,
        }[mode]()
