"""Writing an old file's game data into Playgraph's settings."""

from typing import Any

from ...core.errors import InvalidValueError
from ..convert.references import constraints_of
from ..convert.report import Report
from ..settings import (
    ENGINES,
    End,
    Engine,
    Logic,
    ensure_registered,
    set_listed,
    store_component,
    store_logic,
)
from ..settings.logic_tree.reading import logic_tree
from ..settings.properties import OBJECT_FIELDS
from .blocks import Blocks
from .bodies import store_body
from .joints import add_joint
from .looks.storing import store_looks
from .model import OWN_ACTION, OldFile, OldObject, OldScene, Ref


def store_file(old: OldFile, blocks: Blocks, report: Report) -> None:
    """Write a file's game data into those of its data-blocks that Blender has."""
    ensure_registered()
    for old_scene in old.scenes if old.is_game else ():
        if scene := blocks.present(old_scene.ref):
            _store_scene(scene, old_scene, old.engine)
            for note in old_scene.notes:
                report.add(scene, *note)
            if isinstance(script := scene.get("__main__"), str):
                problem = f'its own main loop "{script}" is not run'
                report.add(scene, problem, "Move what it does each frame into a component")
    for each in old.objects:
        if (obj := blocks.present(each.ref)) is None:
            if (each.bricks or each.properties or each.components) and not blocks.library:
                problem = "it is no longer in the file, so its game data is left out"
                report.add(each.ref.name, problem, "Import before you delete anything")
            continue
        if each.slow_offset:
            obj.playgraph.slow_offset = each.slow_offset
        if old.is_game:
            ObjectWriter(obj, each, blocks, report).write(ENGINES[old.engine])
    for material in filter(None, map(blocks.present, old.passable if old.is_game else ())):
        material.playgraph.is_solid = False
    store_looks(old, blocks, report)


def _store_scene(scene: Any, old: OldScene, engine: str) -> None:
    scene.playgraph.tick_rate, scene.playgraph.engine = old.tick_rate, engine
    scene.playgraph.viewport.time_scale = old.time_scale
    for name, value in old.settings.items():
        setattr(scene.playgraph, name, value)
    scene.use_gravity, scene.gravity = True, (0.0, 0.0, -old.gravity)
    # The old engine began with what the editor showed, and ours begins with the start frame.
    if any(each.animation_data and each.animation_data.action for each in scene.objects):
        start, length = max(old.frame, 0), scene.frame_end - scene.frame_start
        scene.frame_start, scene.frame_end = start, start + length


class ObjectWriter:
    """Writes one old object's game data into a Blender object, and reports what is lost."""

    def __init__(self, obj: Any, old: OldObject, blocks: Blocks, report: Report) -> None:
        self._obj, self._old, self._blocks, self._report = obj, old, blocks, report

    def write(self, engine: Engine) -> None:
        obj, old = self._obj, self._old
        for note in old.notes:
            self._note(*note)
        obj.playgraph.animation_start = "STOPPED"
        obj.playgraph.invisible |= old.invisible
        obj.playgraph.groups = OBJECT_FIELDS["groups"].to_stored(old.groups)
        for name, value in old.settings.items():
            setattr(obj.playgraph, name, value)
        for name, value in old.navigation.items():
            setattr(obj.playgraph.navigation, name, value)
        if old.ignores_eye:
            obj.hide_viewport = False
        self._properties()
        self._components()
        if old.physics:
            store_body(obj, old.physics)
        if old.bricks:
            self._logic()
        if engine.ignores_object_constraints:
            for constraint in constraints_of(obj):
                constraint.enabled = False
        for joint in old.joints:
            if obj.library:
                self._note(f'its joint "{joint.name}" is left out', "Import the linked file")
            elif target := self._found(joint.target, f'its joint "{joint.name}"'):
                add_joint(obj, target, joint)

    def _note(self, problem: str, advice: str) -> None:
        self._report.add(self._obj, problem, advice)

    def _found(self, value: Any, user: str) -> Any:
        """The data-block if the value is a reference, and otherwise the value."""
        if not isinstance(value, Ref):
            return value
        if value == OWN_ACTION:
            block = getattr(self._obj.animation_data, "action", None)
        else:
            block = self._blocks.find(value)
        if block is None:
            wanted = f'"{value.name}"' if value.name else "the object's own action"
            self._note(f"{user} needs {wanted}, which is not in the file", "Choose another")
        return block

    def _properties(self) -> None:
        obj, own = self._obj, dict(self._obj.items())
        for name, value, is_timer, is_watched in self._old.properties:
            is_taken = getattr(obj.bl_rna.properties.get(name), "is_runtime", False)
            if is_taken or not 0 < len(name.encode()) < 64:
                self._note(f'a property cannot be named "{name}"', "Add it under another name")
                continue
            if name in own and own[name] != value:
                stem = name.encode()[:48].decode(errors="ignore")  # The limit is in bytes.
                obj[kept := f"{stem} (custom)"] = obj[name]
                problem = f'its custom property "{name}" is now "{kept}"'
                self._note(problem, "The game property has taken its name")
            own.pop(name, None)
            obj.pop(name, None)  # Or it would keep its type.
            obj[name] = value
            set_listed(obj, "timers", name, is_timer)
            set_listed(obj, "watched", name, is_watched)

    def _components(self) -> None:
        present = self._obj.playgraph.components.keys()
        for name, args in self._old.components:
            if name not in present:
                found = {key: self._found(each, name) for key, each in args.items()}
                store_component(self._obj, name, {k: v for k, v in found.items() if v is not None})

    def _logic(self) -> None:
        obj, old, bricks = self._obj, self._old, []
        for brick in old.bricks:
            user = f'the {brick.category.lower()} "{brick.name}"'
            values = {name: self._found(value, user) for name, value in brick.values.items()}
            bricks.append(brick._replace(values=values))
        ends = ((self._end(start), self._end(end)) for start, end in old.links)
        links = tuple((start, end) for start, end in ends if start and end)
        if (own := logic_tree(obj)) and own.nodes:
            own.use_fake_user = True
            problem = "the imported bricks have replaced those that it had been given"
            self._note(problem, f'Those are kept in the node tree "{own.name}"')
        try:
            store_logic(obj, Logic(tuple(bricks), links, old.state))
        except InvalidValueError as error:
            cause = str(error).removeprefix(f'"{obj.name}": ')
            self._note(f"its bricks are not carried over: {cause}", "The file may be damaged")
            return
        for node in logic_tree(obj).nodes:
            if node.kind and End(node.category, node.brick_name) in old.switched_off:
                node.mute = True

    def _end(self, end: End) -> End | None:
        if end.object is None:
            return end
        other = self._found(end.object, f'a link to the {end.category.lower()} "{end.name}"')
        return end._replace(object=other) if other else None
