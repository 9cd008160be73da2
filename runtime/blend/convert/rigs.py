"""Reading an armature into a skeleton, and finding what only Blender can pose in it."""

import itertools
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.kernels.poses import BONE_WIDTH
from ...core.kernels.transforms import NONE
from ...core.maths.channels import CHANNELS, REST_CHANNELS, ROTATION_MODES
from ...core.pose.constraint_step import BoneConstraint, ConstraintStep, Source, batches_of
from ...core.pose.ik import IkChain
from ...core.pose.inheritance import Inheritance
from ...core.pose.poser import bones_in_cycle, rounds
from ...core.pose.skeleton import Skeleton
from ...core.pose.steps import PoseStep
from .animation import Animation, Key
from .channel import Channel, channels_at
from .constraints import Entry, Target, is_in_effect, read_stack
from .ik_chains import Chain, read_chains
from .references import constraints_of

BONE_CHANNELS = {name: columns for name, columns in CHANNELS.items() if columns.stop <= BONE_WIDTH}
# Animating these settings of a pose bone changes no bone's matrix.
_NOT_POSING = ("bbone_", "custom_shape", "use_custom_shape", "lock_loc", "lock_rot", "lock_scale")
_NAMED = re.compile(r'(bone|constraint)s\["((?:[^"\\]|\\.)*)"\]')
# A batch of constraints costs about what Blender takes for a whole rig, however few it holds.
MOST_BATCHES = 20


class PoseKeys(NamedTuple):
    """The channel of each cell in a row of poses, and the reverse."""

    keys: list[Channel]
    cells: dict[Key, int]


@dataclass(eq=False)
class Rig:
    """What is known of one armature object."""

    skeleton: Skeleton  # The very same for equal rigs, as are the keys.
    pose_keys: PoseKeys
    authored: Floats  # Its row as the file has it.
    targets: list[Target]
    obstacles: list[str] = field(default_factory=list)  # Why only Blender can pose it.
    is_layered: bool = False  # Its own animation poses it through NLA.
    is_target: bool = False  # Another object's constraints read its bones.

    @property
    def has_ik(self) -> bool:
        return any(isinstance(step, IkChain) for step in self.skeleton.steps)

    def timeline_obstacles(self, is_spawned: bool) -> list[str]:
        """Why Blender poses it for as long as it just follows the timeline.

        An IK solver that does not settle ends where its rounding takes it. With no logic the pose
        must be Blender's even then, so only Blender's own solver will do.
        """
        has_ik = self.has_ik and not is_spawned
        causes = ["is in NLA strips"] * self.is_layered + ["goes through IK"] * has_ik
        return [f"its own animation {cause}, and logic has not taken it over" for cause in causes]

    def obstacle_of(self, key: Key) -> str | None:
        """Why our kernels cannot pose it once that is animated, if they cannot."""
        if isinstance(key, int) or key.is_custom or key in self.pose_keys.cells:
            return None
        is_pose = not key.part and key.path.startswith("pose")
        if (is_pose and not key.key.startswith(_NOT_POSING)) or key.part == ("data",):
            return f"{_described(key)} is animated"
        return None


class RigReader:
    """Collects the steps of one armature, with their targets and parameters."""

    def __init__(self, obj: Any) -> None:
        self.object, bones = obj, obj.data.bones
        # A pose is missing or stale until Blender has evaluated its object.
        posed = list(obj.pose.bones.keys()) if obj.pose else []
        self.names: list[str] = posed if set(posed) == set(bones.keys()) else list(bones.keys())
        self.indices = {name: index for index, name in enumerate(self.names)}
        self.pose_bones = [obj.pose.bones.get(name) if posed else None for name in self.names]
        self.steps: list[PoseStep] = []
        self.obstacles = ["it is in edit mode"] * obj.data.is_editmode
        self.targets: dict[Target, int] = {}
        self.parameters: dict[Channel, float] = {}

    def parameter(self, holder: Any, name: str) -> int:
        """The column of `Poses.parameters` with a float setting that may then be animated."""
        (channel,) = channels_at((), holder, name, False)
        self.parameters[channel] = channel.read(holder)
        return list(self.parameters).index(channel)

    def read_steps(self) -> None:
        for bone in filter(None, self.pose_bones):
            for skipped in itertools.filterfalse(is_in_effect, constraints_of(bone)):
                self.parameter(skipped, "influence")  # So that its keys are no obstacle.
            others = [each for each in constraints_of(bone) if each.type != "IK"]
            stack = read_stack(others, f'the bone "{bone.name}"')
            self.obstacles += stack.obstacles
            if stack.entries:
                constraints = tuple(map(self._bone_constraint, stack.entries))
                self.steps.append(ConstraintStep(self.indices[bone.name], constraints))
        # Blender solves IK after the other constraints of a chain's bones, whatever their order.
        chains, obstacles = read_chains(list(filter(None, self.pose_bones)))
        self.steps += map(self._ik_chain, chains)
        self.obstacles += obstacles

    def _ik_chain(self, chain: Chain) -> IkChain:
        bones = tuple(self.indices[name] for name in chain.bones)
        influence = self.parameter(chain.constraint, "influence")
        handles = tuple(map(self._source, chain.handles))
        return IkChain(bones, chain.settings, influence, handles, chain.constraint.pole_angle)

    def _bone_constraint(self, entry: Entry) -> BoneConstraint:
        influence = self.parameter(entry.influence.holder(self.object), "influence")
        sources = map(self._source, (entry.target, entry.custom_space))
        return BoneConstraint(entry.constraint, influence, *sources)

    def _source(self, target: Target | None) -> Source:
        if target is None:
            return Source()
        if target.bone and target.object == self.object:
            return Source(bone=self.indices[target.bone])
        return Source(column=self.targets.setdefault(target, len(self.targets)))


class Rigs:
    """Reads rigs, and gives equal ones the same skeleton, so that they are posed together."""

    def __init__(self) -> None:
        self._skeletons: dict[Any, tuple[Skeleton, PoseKeys]] = {}

    def read(self, obj: Any, animation: Animation | None) -> Rig:
        reader = RigReader(obj)
        reader.read_steps()
        authored = np.tile(REST_CHANNELS[:BONE_WIDTH], (len(reader.names), 1))
        for row, bone in zip(authored, reader.pose_bones, strict=True):
            if bone:
                row[:] = [number for name in BONE_CHANNELS for number in getattr(bone, name)]
        skeleton, pose_keys = self._skeleton(reader, tuple(reader.steps))
        if cycle := bones_in_cycle(skeleton):
            names = ", ".join(f'"{reader.names[bone]}"' for bone in cycle)
            reader.obstacles.append(f"the constraints of the bones {names} depend on each other")
            skeleton, pose_keys = self._skeleton(reader, ())
        if _batch_count(skeleton) > MOST_BATCHES:
            reader.obstacles.append(f"its constraints take over {MOST_BATCHES} batches in turn")
        row = np.append(authored, list(reader.parameters.values()))
        rig = Rig(skeleton, pose_keys, row, list(reader.targets), reader.obstacles)
        if animation:
            rig.obstacles += _animated_obstacles(rig, animation)
            rig.is_layered = any(key in pose_keys.cells for key in animation.layered)
        return rig

    def _skeleton(
        self, reader: RigReader, steps: tuple[PoseStep, ...]
    ) -> tuple[Skeleton, PoseKeys]:
        data, names = reader.object.data, tuple(reader.names)
        bones = [data.bones[name] for name in names]
        rest = np.empty((len(bones), 4, 4), np.float32)
        data.bones.foreach_get("matrix_local", rest.ravel())
        rest = rest[[data.bones.find(name) for name in names]]
        modes = [bone.rotation_mode if bone else "QUATERNION" for bone in reader.pose_bones]
        skeleton = Skeleton(
            names,
            np.array([reader.indices[b.parent.name] if b.parent else NONE for b in bones], np.intp),
            np.ascontiguousarray(rest.transpose(0, 2, 1), np.float64),
            np.array([bone.length for bone in bones]),
            np.array([ROTATION_MODES[mode] for mode in modes], np.intp),
            np.array([bone.use_connect for bone in bones], bool),
            np.array([bone.use_relative_parent for bone in bones], bool),
            tuple(
                Inheritance(bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location)
                for bone in bones
            ),
            data.pose_position == "REST",
            steps,
            len(reader.parameters),
            len(reader.targets),
        )
        fields = (x.tobytes() if isinstance(x, np.ndarray) else x for x in vars(skeleton).values())
        if (key := (*fields, *reader.parameters)) not in self._skeletons:
            keys = [channel for name in names for channel in _bone_channels(name)]
            keys += reader.parameters
            cells: dict[Key, int] = {channel: cell for cell, channel in enumerate(keys)}
            self._skeletons[key] = skeleton, PoseKeys(keys, cells)
        return self._skeletons[key]


def bone_path(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


def _bone_channels(bone: str) -> list[Channel]:
    return [
        Channel((), bone_path(bone), name, index=index)
        for name, columns in BONE_CHANNELS.items()
        for index in range(columns.stop - columns.start)
    ]


def _batch_count(skeleton: Skeleton) -> int:
    steps: tuple[Any, ...] = skeleton.steps
    return sum(
        len(batches_of([steps[number] for number in numbers]))
        for kind, numbers in (rounds(skeleton) if steps else ())
        if kind is ConstraintStep
    )


def _animated_obstacles(rig: Rig, animation: Animation) -> list[str]:
    driven = [
        f"{_described(key)} has a driver"
        for key in animation.driven
        if isinstance(key, Channel) and (key in rig.pose_keys.cells or rig.obstacle_of(key))
    ]
    keyed = filter(None, map(rig.obstacle_of, (*animation.keyed, *animation.layered)))
    return list(dict.fromkeys((*driven, *keyed)))


def _described(key: Channel) -> str:
    """Such as: the influence of the constraint "IK" of the bone "Shin"."""
    holders = (f'the {kind} "{name}"' for kind, name in reversed(_NAMED.findall(key.path)))
    return " of ".join((f"the {key.key.replace('_', ' ')}", *holders))
