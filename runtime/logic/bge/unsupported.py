"""Members of BGE that Playgraph lacks. Each raises or warns, and names itself."""

from typing import Any, NamedTuple

from ...core.errors import PlaygraphError
from .inert import NO_SHADERS, inert


class NotOfferedError(PlaygraphError, AttributeError):
    """Raised for a member that Playgraph lacks. As an AttributeError, it makes `hasattr` False."""


class Unsupported(NamedTuple):
    """Members that are missing for one reason."""

    why: str
    members: dict[str, str]  # By class or module.
    only_warns: bool = False  # Then it is inert, or gives something that is.


UNSUPPORTED = (
    Unsupported(
        "the solver is Rapier, which is not tuned from scripts",
        {
            "bge.constraints": "exportBulletFile setCFM setCcdMode setContactBreakingTreshold "
            "setDebugMode setERPContact setERPNonContact setLinearAirDamping setNumIterations "
            "setSolverDamping setSolverTau setSolverType setSorConstant setUseEpa"
        },
        only_warns=True,
    ),
    Unsupported(
        "objects that scripts make with bpy cannot join a game; use addObject",
        {"KX_Scene": "convertBlenderCollection convertBlenderObject convertBlenderObjectsList"},
    ),
    Unsupported("Playgraph runs the main loop", {"bge.logic": "NextFrame"}),
    Unsupported(
        NO_SHADERS,
        {
            "KX_GameObject": "lodManager",
            "KX_Scene": "filterManager",
            "bge.render": "offScreenCreate",
            "bge.texture": "DeckLink FilterBGR24 FilterBlueScreen FilterColor FilterGray "
            "FilterLevel FilterNormal FilterRGB24 FilterRGBA32 ImageBuff ImageFFmpeg ImageMirror "
            "ImageMix ImageRender ImageViewport Texture VideoDeckLink VideoFFmpeg getLastError "
            "imageToArray materialID setLogFile",
        },
        only_warns=True,
    ),
    Unsupported(
        "Playgraph keeps the time",
        {
            "bge.logic": "getAnimRecordFrame setAnimRecordFrame setClockTime setMaxLogicFrame "
            "setMaxPhysicsFrame setPhysicsTicRate setUseExternalClock"
        },
        only_warns=True,
    ),
    Unsupported(
        "Blender owns the window and its drawing, so this does nothing",
        {
            "bge.logic": "PrintGLInfo PrintMemInfo getSpectrum setRender",
            "bge.render": "autoDebugList disableMotionBlur enableMotionBlur enableVisibility "
            "makeScreenshot setAnisotropicFiltering setAntiAliasing setEyeSeparation "
            "setFocalLength setFullScreen setGLSLMaterialSetting setMaterialMode setMipmapping "
            "setVsync setWindowSize",
        },
        only_warns=True,
    ),
)


def unsupported_in(owner: str) -> dict[str, Unsupported]:
    return {name: entry for entry in UNSUPPORTED for name in entry.members.get(owner, "").split()}


def refusal(owner: str, name: str, entry: Unsupported | None) -> NotOfferedError:
    cause = (
        f"is not offered: {entry.why}" if entry else "is not set, or is not offered by Playgraph"
    )
    return NotOfferedError(f"{owner}.{name} {cause}")


class _Refused:
    """A class attribute that raises or warns when it is read or set."""

    def __init__(self, owner: str, name: str, entry: Unsupported) -> None:
        self._what = owner, name, entry

    def __get__(self, instance: Any, owner_or_value: Any) -> Any:
        owner, name, entry = self._what
        if not entry.only_warns:
            raise refusal(owner, name, entry)
        if instance is None:
            return self
        return inert(instance._adapter.level.session, f"{owner}.{name}", entry.why)

    __set__ = __get__


def refuse_unsupported(kind: type) -> None:
    """Make its missing members raise. They are on the class, so a script's subclass does too."""
    for name, entry in unsupported_in(kind.__name__).items():
        setattr(kind, name, _Refused(kind.__name__, name, entry))
