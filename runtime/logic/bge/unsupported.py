"""Members of the old engine that Playgraph lacks. Each raises or warns, and names itself."""

from typing import Any, NamedTuple

from ...core.errors import PlaygraphError


class NotOfferedError(PlaygraphError, AttributeError):
    """An AttributeError, so that a script which asks with `hasattr` takes its other way."""


class Gap(NamedTuple):
    why: str
    members: dict[str, str]  # By class or module; "*" is all that it has.
    only_warns: bool = False  # For functions whose result nothing depends on.


GAPS = (
    Gap(
        "the solver is Rapier, which has no counterpart",
        {"KX_GameObject": "getReactionForce localInertia setCollisionMargin"},
    ),
    Gap(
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
    Gap(
        "Blender draws the picture, so there are no shaders, filters or video textures",
        {
            "KX_GameObject": "currentLodLevel lodManager occlusion setOcclusion",
            "KX_Scene": "drawObstacleSimulation filterManager world",
            "bge.render": "getAnisotropicFiltering getMipmapping offScreenCreate",
            "bge.texture": "*",
        },
    ),
    Gap(
        "play never changes or leaves the open file",
        {"KX_GameObject": "blenderObject", "bge.logic": "LibNew startGame"},
    ),
    Gap(
        "Playgraph keeps the time",
        {
            "bge.logic": "setClockTime setMaxLogicFrame setMaxPhysicsFrame setPhysicsTicRate "
            "setUseExternalClock"
        },
        only_warns=True,
    ),
    Gap(
        "Blender owns the window and its drawing, so this does nothing",
        {
            "bge.render": "disableMotionBlur enableMotionBlur makeScreenshot "
            "setAnisotropicFiltering setBackgroundColor setFullScreen setGLSLMaterialSetting "
            "setMipmapping setVsync setWindowSize"
        },
        only_warns=True,
    ),
)


def gaps_of(owner: str) -> dict[str, Gap]:
    return {name: gap for gap in GAPS for name in gap.members.get(owner, "").split()}


def refusal(owner: str, name: str, gap: Gap | None) -> NotOfferedError:
    cause = f"is not offered: {gap.why}" if gap else "is not set, or is not offered by Playgraph"
    return NotOfferedError(f"{owner}.{name} {cause}")


class _Refused:
    def __init__(self, owner: str, name: str, gap: Gap) -> None:
        self._what = owner, name, gap

    def __get__(self, instance: Any, owner: type) -> Any:
        raise refusal(*self._what)

    def __set__(self, instance: Any, value: Any) -> None:
        raise refusal(*self._what)


def refuse_gaps(kind: type) -> None:
    """On the class, so that assigning one fails in a script's subclass too."""
    for name, gap in gaps_of(kind.__name__).items():
        setattr(kind, name, _Refused(kind.__name__, name, gap))
