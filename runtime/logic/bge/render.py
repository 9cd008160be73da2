"""`bge.render`: each public member of this class is one of the module."""

from typing import Any

from ...session.session import Session
from .world import KX_WorldInfo


def _always(value: Any) -> Any:
    return lambda *_: value


class Render:
    VSYNC_ON, VSYNC_OFF, VSYNC_ADAPTIVE = range(3)
    KX_TEXFACE_MATERIAL, KX_BLENDER_MULTITEX_MATERIAL, KX_BLENDER_GLSL_MATERIAL = range(3)
    RAS_MIPMAP_NONE, RAS_MIPMAP_NEAREST, RAS_MIPMAP_LINEAR = range(3)
    HDR_NONE, HDR_HALF_FLOAT, HDR_FULL_FLOAT = range(3)
    RAS_OFS_RENDER_BUFFER, RAS_OFS_RENDER_TEXTURE = range(2)
    LEFT_EYE, RIGHT_EYE = 1, 2

    # What an options menu reads. Setting any of them only warns.
    getMaterialMode, getMipmapping = _always(KX_BLENDER_GLSL_MATERIAL), _always(RAS_MIPMAP_LINEAR)
    getGLSLMaterialSetting, getAnisotropicFiltering, getAntiAliasing = map(_always, (1, 2, 0))
    getStereoEye, getEyeSeparation, getFocalLength = map(_always, (LEFT_EYE, 0.1, 0.0))
    getFullScreen, getVsync = _always(False), _always(VSYNC_ON)

    def __init__(self, session: Session) -> None:
        self._session = session

    def getWindowWidth(self) -> int:
        return self._session.input.size[0]

    def getWindowHeight(self) -> int:
        return self._session.input.size[1]

    def getDisplayDimensions(self) -> tuple[int, int]:
        return self._session.input.size

    def setMousePosition(self, x: float, y: float) -> None:
        self._session.tick_input.warp(x, y)

    def showMouse(self, visible: bool) -> None:
        self._session.tick_input.shows_mouse = bool(visible)

    def showProfile(self, enable: bool) -> None:
        self._session.overlay_requests["show_profile"] = bool(enable)

    showFramerate = showProfile

    def showProperties(self, enable: bool) -> None:
        self._session.overlay_requests["show_watched"] = bool(enable)

    def clearDebugList(self) -> None:
        self._session.current.watched.clear()

    def setBackgroundColor(self, rgba: Any) -> None:
        KX_WorldInfo(self._session.current).backgroundColor = rgba

    def drawLine(self, fromVec: Any, toVec: Any, color: Any) -> None:
        self._session.current.draw_line(fromVec, toVec, color)
