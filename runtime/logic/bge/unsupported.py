"""Members of BGE that Playgraph lacks. Each raises or warns, and names itself."""

from typing import Any, NamedTuple

from ...core.errors import PlaygraphError


class NotOfferedError(PlaygraphError, AttributeError):
    """Raised for a member that Playgraph lacks. As an AttributeError, it makes `hasattr` False."""


class Unsupported(NamedTuple):
    """Members that are missing for one reason."""

    why: str
    members: dict[str, str]  # By class or module; "*" is all that it has.
    only_warns: bool = False  # For functions whose result nothing depends on.


UNSUPPORTED = (
    Unsupported(
        "the solver is Rapier, which has no counterpart",
        {"KX_GameObject": "getReactionForce localInertia setCollisionMargin"},
    ),
    Unsupported(
        "the solver is Rapier, which is not tuned from scripts",
        {
            "bge.constraints": "exportBulletFile setCFM setCcdMode setContactBreakingTreshold "
            "setDeactivationAngularTreshold setDeactivationLinearTreshold setDeactivationTime "
            "setDebugMode setERPContact setERPNonContact setLinearAirDamping setNumIterations "
            "setNumTimeSubSteps setSolverDamping setSolverTau setSolverType setSorConstant "
            "setUseEpa"
        },
        only_warns=True,
    ),
    Unsupported(
        "Blender draws the picture, so there are no shaders, filters or video textures",
        {
            "KX_GameObject": "currentLodLevel lodManager occlusion setOcclusion",
            "KX_Scene": "drawObstacleSimulation filterManager world",
            "bge.render": "getAnisotropicFiltering getMipmapping offScreenCreate",
            "bge.texture": "*",
        },
    ),
    Unsupported(
        "Playgraph keeps the time",
        {
            "bge.logic": "setClockTime setMaxLogicFrame setMaxPhysicsFrame setPhysicsTicRate "
            "setUseExternalClock"
        },
        only_warns=True,
    ),
    Unsupported(
        "Blender owns the window and its drawing, so this does nothing",
        {
            "bge.render": "disableMotionBlur enableMotionBlur makeScreenshot "
            "setAnisotropicFiltering setBackgroundColor setFullScreen setGLSLMaterialSetting "
            "setMipmapping setVsync setWindowSize"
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
    """A class attribute that raises when it is read or set."""

    def __init__(self, owner: str, name: str, entry: Unsupported) -> None:
        self._what = owner, name, entry

    def __get__(self, instance: Any, owner_or_value: Any) -> Any:
        raise refusal(*self._what)

    __set__ = __get__


def refuse_unsupported(kind: type) -> None:
    """Make its missing members raise. They are on the class, so a script's subclass does too."""
    for name, entry in unsupported_in(kind.__name__).items():
        setattr(kind, name, _Refused(kind.__name__, name, entry))
