"""`bge.logic`: each public member of this class is one of the module."""

from pathlib import Path
from typing import Any

from ...core.errors import InvalidValueError, NotFoundError, PlaygraphError
from ...session.input import JOYSTICK_COUNT
from ...session.level_changes import add_level, restart_game, start_file
from ...session.messages import Message
from ...session.scripts.paths import expand_path
from .devices import SCA_PythonJoystick, SCA_PythonKeyboard, SCA_PythonMouse
from .game_object import KX_GameObject, send_message
from .keys import KEYBOARD
from .lists import EXP_ListValue
from .scene import KX_Scene
from .session_adapter import SessionAdapter
from .values import read_only

_PROFILED = (
    "Physics,Logic,Animations,Network,Scenegraph,Rasterizer,Services,Overhead,Outside,GPU Latency"
)


class Logic:
    keyboard, mouse = read_only("_keyboard"), read_only("_mouse")

    def __init__(self, adapter: SessionAdapter) -> None:
        self._adapter, self._session = adapter, adapter.session
        self._keyboard = SCA_PythonKeyboard(adapter.session)
        self._mouse = SCA_PythonMouse(adapter.session)

    @property
    def joysticks(self) -> list[SCA_PythonJoystick | None]:
        session = self._session
        present, numbers = session.input.pads, range(JOYSTICK_COUNT)
        return [SCA_PythonJoystick(session, each) if each in present else None for each in numbers]

    @property
    def globalDict(self) -> dict[Any, Any]:
        return self._session.global_dict

    @globalDict.setter
    def globalDict(self, data: dict[Any, Any]) -> None:
        if not isinstance(data, dict):
            raise InvalidValueError(f"globalDict must be a dict, not {data!r}")
        self._session.global_dict = data

    def saveGlobalDict(self) -> None:
        self._session.save_global_dict()

    def loadGlobalDict(self) -> bool:
        return self._session.load_global_dict()

    def getCurrentController(self) -> Any:
        if self._adapter.controller is None:
            raise PlaygraphError("getCurrentController: no Python controller is running")
        return self._adapter.controller

    def getCurrentScene(self) -> KX_Scene:
        return self._adapter.scene_of(self._session.current)

    def getSceneList(self) -> EXP_ListValue:
        return EXP_ListValue(map(self._adapter.scene_of, self._session.levels))

    def getInactiveSceneNames(self) -> list[str]:
        playing = {level.name for level in self._session.levels}
        return [name for name in self._session.scenes() if name not in playing]

    def addScene(self, name: str, overlay: int = 1) -> None:
        if name not in (scenes := self._session.scenes()):
            if not self._session.engine.carries_on:
                raise NotFoundError(f"addScene: the file has no scene {name!r}")
            self._session.warn("bge.logic.addScene", f"the file has no scene {name!r}")
            return
        add_level(self._session, scenes[name], bool(overlay))

    def endGame(self) -> None:
        self._session.end_game()

    def startGame(self, blend: str) -> None:
        start_file(self._session, Path(self._session.full_path(blend)))

    def restartGame(self) -> None:
        restart_game(self._session)

    def sendMessage(
        self, subject: str, body: str = "", to: str = "", message_from: Any = ""
    ) -> None:
        sender = message_from.name if isinstance(message_from, KX_GameObject) else message_from
        send_message(self._session, subject, body, to, sender)

    def getMessages(self, subject: str = "", to: Any = None) -> list[Message]:
        """The messages of the last tick. BGE gave them only to its Message sensor."""
        found: list[Message] = self._session.received
        if isinstance(to, KX_GameObject):
            found = self._session.received.of(to._bge_entity)
        elif to is not None:
            found = [each for each in found if each.to in ("", to)]
        return [each for each in found if subject in ("", each.subject)]

    def expandPath(self, path: str) -> str:
        return expand_path(path)

    def getBlendFileList(self, path: str = "//") -> list[str]:
        files = Path(expand_path(path)).glob("*")
        return sorted(each.name for each in files if each.suffix.lower() == ".blend")

    def getFrameTime(self) -> float:
        return self._session.tick / self._session.rate

    getClockTime = getFrameTime

    def getRealTime(self) -> float:
        """Seconds of play, counted in ticks, so that a game plays the same on any machine."""
        return self._session.real_time

    def getTimeScale(self) -> float:
        return self._session.time_scale

    def setTimeScale(self, time_scale: float) -> None:
        if self._session.engine.carries_on and not 0.01 <= time_scale <= 100.0:
            self._session.warn("bge.logic.setTimeScale", "it is kept within 0.01 to 100")
            time_scale = min(max(time_scale, 0.01), 100.0)
        self._session.set_time_scale(time_scale)

    def getAverageFrameRate(self) -> float:
        return self._session.frame_rate or self._session.rate

    def getLogicTicRate(self) -> float:
        return self._session.rate

    def setLogicTicRate(self, ticrate: float) -> None:
        if ticrate != self._session.rate:
            why = "the rate cannot change in play; set the scene's Tick Rate"
            self._session.warn("bge.logic.setLogicTicRate", why)

    getPhysicsTicRate = getLogicTicRate

    def getMaxPhysicsFrame(self) -> int:
        """1, since physics takes one step in each tick."""
        return 1

    getMaxLogicFrame = getMaxPhysicsFrame

    def getUseExternalClock(self) -> bool:
        return False

    def getRender(self) -> bool:
        return True

    def getProfileInfo(self) -> dict[str, tuple[float, float]]:
        """Zeros, so that a game plays the same on any machine. The viewport has a profile."""
        return dict.fromkeys((f"{each}:" for each in _PROFILED.split(",")), (0.0, 0.0))

    def setGravity(self, gravity: Any) -> None:
        self.getCurrentScene().gravity = gravity

    def getExitKey(self) -> int:
        return next((code for code, name in KEYBOARD.items() if name == self._session.exit_key), 0)

    def setExitKey(self, key: int) -> None:
        """Choose the key that ends the game. A number that is no key leaves it with none."""
        if not hasattr(key, "__index__"):
            raise InvalidValueError(f"setExitKey takes a key of bge.events, not {key!r}")
        self._session.exit_key = KEYBOARD.get(key, "NONE")

    def getRandomFloat(self) -> float:
        return self._session.rng.bge_stream.random()
