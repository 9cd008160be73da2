"""`bge.render`: each public member of this class is one of the module."""

from typing import Any

from ...core.checks import checked_vector
from ...session.session import Session


class Render:
    VSYNC_ON, VSYNC_OFF, VSYNC_ADAPTIVE = range(3)

    def __init__(self, session: Session) -> None:
        self._session = session

    def getWindowWidth(self) -> int:
        return self._session.input.size[0]

    def getWindowHeight(self) -> int:
        return self._session.input.size[1]

    def getDisplayDimensions(self) -> tuple[int, int]:
        return self._session.input.size

    def getFullScreen(self) -> bool:
        return False

    def getVsync(self) -> int:
        return self.VSYNC_ON

    def setMousePosition(self, x: float, y: float) -> None:
        self._session.tick_input.warp(x, y)

    def showMouse(self, visible: bool) -> None:
        self._session.tick_input.shows_mouse = bool(visible)

    def showProfile(self, enable: bool) -> None:
        self._session.overlay_requests["show_profile"] = bool(enable)

    showFramerate = showProfile

    def showProperties(self, enable: bool) -> None:
        self._session.overlay_requests["show_watched"] = bool(enable)

    def drawLine(self, fromVec: Any, toVec: Any, color: Any) -> None:
        """Draw a line until the scene's next tick."""
        start = checked_vector("drawLine", "fromVec", fromVec, 3)
        end = checked_vector("drawLine", "toVec", toVec, 3)
        is_opaque = not (hasattr(color, "__len__") and len(color) == 4)
        shade = checked_vector("drawLine", "color", color, 4 - is_opaque)
        line = tuple(start), tuple(end), (*shade, *[1.0] * is_opaque)
        self._session.current.lines.append(line)
