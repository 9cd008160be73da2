"""The settings of an object that show in the picture, apart from its shape and materials."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeGuard

import bpy
import numpy as np

from ...blend.convert.channel import Channel
from ...blend.convert.layers import read_layers, with_backgrounds
from ...blend.convert.object_def import HIDE, ObjectDef
from ...blend.convert.scene import ConvertedScene
from ..entities.table import Entity
from .materials import Materials

_DISPLAY_TYPES = ("BOUNDS", "WIRE", "SOLID", "TEXTURED")
_NOT_STYLE = (
    "location", "rotation_", "scale", "delta_", "dimensions", "matrix_", "lock_", "parent_",
    "track_axis", "up_axis", "use_parent_", "use_camera_lock", "empty_", "show_empty_",
    "use_empty_", "instance_", "use_instance_", "active_", "use_mesh_mirror_", "hide_viewport",
    "hide_select", "use_shape_key_edit_mode", "use_grease_pencil_", "color",
)  # fmt: skip
_UNRENDERED = "hide_render", True
_UNDRAWN_PATHS = ("constraints", "rigid_body", "collision", "field")


class DrawSettings(NamedTuple):
    """The settings that Blender takes from the instancer, and not from the instance."""

    color: tuple[float, ...]
    display_type: str
    hide_render: bool
    is_holdout: bool
    is_shadow_catcher: bool
    visible_camera: bool
    visible_diffuse: bool
    visible_glossy: bool
    visible_transmission: bool
    visible_volume_scatter: bool
    visible_shadow: bool

    def apply(self, obj: Any) -> None:
        for name, value in zip(self._fields, self, strict=True):
            if _setting(obj, name) != value:
                setattr(obj, name, value)

    def within(self, outer: "DrawSettings") -> "DrawSettings":
        """These settings, for a member of a collection whose instancer has `outer`."""
        display_type = min(self.display_type, outer.display_type, key=_DISPLAY_TYPES.index)
        flags = [
            own and theirs if name.startswith("visible_") else own or theirs
            for name, own, theirs in zip(self._fields[2:], self[2:], outer[2:], strict=True)
        ]
        return DrawSettings(outer.color, display_type, *flags)


class DrawSettingsCache:
    """Each object's draw settings and *style* (all its other settings), read in bulk."""

    def __init__(self, converted: ConvertedScene, plain: Any) -> None:
        """`plain` is a new object, with Blender's default settings."""
        self._styles: dict[Any, bytes] = {}  # By object.
        self._colours: dict[Any, bytes] = {}
        self.add([*converted.definitions, plain])
        self._by_layers = dict(layer_overrides(converted.view_layer))
        self._known: dict[Any, DrawSettings] = {}
        self._inherits_color = converted.engine.instancer_gives_color
        self._engine = converted.engine
        self.materials = Materials()
        self.plain_style = self.style(plain)

    def add(self, objects: list[Any]) -> None:
        everything = bpy.data.objects
        places = {obj: place for place, obj in enumerate(everything)}
        rows = [places[obj] for obj in objects]
        columns = _style_columns(everything)[rows]
        colours = np.empty((len(places), 4), np.float32)
        everything.foreach_get("color", colours.ravel())
        for obj, style, colour in zip(objects, columns, colours[rows], strict=True):
            self._styles[obj], self._colours[obj] = style.tobytes(), colour.tobytes()

    def style(self, obj: Any) -> Any:
        """A key that is equal for objects with the same settings, their colour aside."""
        cycles = obj.is_property_set("cycles", ghost=False) and _values(obj.cycles)
        return self._styles[obj], obj.lightgroup, obj.display.show_shadows, cycles or None

    def of(self, entity: Entity) -> DrawSettings:
        owner = outermost(entity)
        found = self._own(owner.definition, self._by_layers.get(owner.definition.object, ()))
        if owner is not entity:
            own = self._own(entity.definition, ())
            found = own.within(found if self._inherits_color else found._replace(color=own.color))
        if has_editor_looks(self._engine, entity.definition):
            found = found._replace(display_type="TEXTURED")
        return found._replace(hide_render=True) if is_unrendered(entity, self._by_layers) else found

    def _own(self, definition: ObjectDef, overrides: tuple[tuple[str, Any], ...]) -> DrawSettings:
        key = self._styles[definition.object], self._colours[definition.object], overrides
        if key not in self._known:
            self._known[key] = draw_settings_of(definition.object)._replace(**dict(overrides))
        return self._known[key]


def draw_settings_of(obj: Any) -> DrawSettings:
    return DrawSettings(*(_setting(obj, name) for name in DrawSettings._fields))


def outermost(entity: Entity) -> Entity:
    """The entity itself, or the instancer in the scene whose instance it is in."""
    while entity.group.instancer:
        entity = entity.group.instancer
    return entity


def is_unrendered(entity: Entity, by_layers: dict[Any, Any]) -> bool:
    """Whether instancing keeps it out of renders, though the viewport shows it."""
    has_instances = entity.definition.instancing or entity.definition.emits
    if has_instances and not entity.definition.object.show_instancer_for_render:
        return True
    while instancer := entity.group.instancer:
        is_in_layers = entity.group.is_on_mesh and not entity.group.host.instancer
        if is_in_layers and _UNRENDERED in by_layers.get(entity.definition.object, ()):
            return True
        if instancer.group.instancer and instancer.definition.object.hide_render:
            return True
        entity = instancer
    definition = entity.definition
    parent = definition.is_instanced and entity.group.find(definition.parent, entity.group)
    return bool(parent and parent.group is entity.group)  # Not for a copy of the child alone.


def shape_source(entity: Entity) -> Entity | None:
    """The original of a deforming instance on a vertex or face, whose shape that one shows."""
    can_share = entity.definition.type in ("MESH", "CURVE", "FONT", "CURVES")
    return entity.original if entity.definition.deforms and can_share else None


# Quoted, or the cache of `typing` would keep bpy alive, which crashes bpy 4.2 as Python exits.
def affects_drawing(key: object) -> "TypeGuard[Channel]":
    """Whether an animated value may change the object's picture. Hiding is dealt with apart."""
    if not isinstance(key, Channel) or key == HIDE:
        return False
    return bool(key.part) or not key.path.startswith(_UNDRAWN_PATHS)


def has_extras(obj: Any) -> bool:
    """Whether the viewport draws its name or another extra, for which it has to be real."""
    return bool(obj.show_name or obj.show_axis or obj.show_bounds or obj.show_texture_space)


def has_editor_looks(engine: Any, definition: ObjectDef | None) -> bool:
    """Whether import has left it a wire in the editor, though an old game's logic may show it."""
    return bool(engine.is_old and definition and definition.settings.invisible)


def is_shape_weight(definition: ObjectDef, key: object) -> bool:
    """Whether that is the value of a shape key that the skinning kernels apply."""
    skin = definition.skin
    return bool(skin and skin.mesh and key in skin.mesh.shape_channels)


def _setting(obj: Any, name: str) -> Any:
    return tuple(obj.color) if name == "color" else getattr(obj, name)


def _values(group: Any) -> tuple[Any, ...]:
    names = (each.identifier for each in group.bl_rna.properties if not each.is_readonly)
    return tuple((n, getattr(group, n)) for n in names if group.is_property_set(n, ghost=False))


def _style_columns(objects: Any) -> Any:
    """A column for every plain setting not known to be harmless, so that a new one counts too."""
    columns = []
    for setting in bpy.types.Object.bl_rna.properties:
        name = setting.identifier
        kind = {"BOOLEAN": bool, "INT": np.int32, "ENUM": np.int32, "FLOAT": np.float32}
        is_skipped = name.startswith(_NOT_STYLE) or name in bpy.types.ID.bl_rna.properties
        is_plain = setting.type in kind and not getattr(setting, "is_array", False)
        if is_plain and not (is_skipped or setting.is_readonly or setting.is_runtime):
            columns.append(np.empty(len(objects), kind[setting.type]))
            objects.foreach_get(name, columns[-1])
    return np.column_stack(columns).astype(np.float32)


def layer_overrides(view_layer: Any) -> Iterator[tuple[Any, tuple[tuple[str, Any], ...]]]:
    """The settings that the user's collections impose on objects. The display has none of them."""
    yield from _overrides_of(view_layer)
    for layer in list(with_backgrounds(view_layer))[1:]:
        # Cycles takes no holdout from the collections of a background scene.
        unrendered = [obj for obj, overrides in _overrides_of(layer) if _UNRENDERED in overrides]
        homes = read_layers(view_layer).homes if unrendered else {}
        yield from ((obj, (_UNRENDERED,)) for obj in unrendered if homes[obj] == layer)


def _overrides_of(view_layer: Any) -> Iterator[tuple[Any, tuple[tuple[str, Any], ...]]]:
    layers, waiting = [], [(view_layer.layer_collection, False)]
    while waiting:
        layer, is_unrendered = waiting.pop()
        is_unrendered = is_unrendered or layer.collection.hide_render
        waiting += [(child, is_unrendered) for child in layer.children]
        layers += [] if layer.exclude else [(layer, is_unrendered)]
    if not any(hidden or layer.holdout or layer.indirect_only for layer, hidden in layers):
        return
    found: dict[Any, list[tuple[Any, bool]]] = {}
    for pair in layers:
        for obj in pair[0].collection.objects:
            found.setdefault(obj, []).append(pair)
    for obj, pairs in found.items():
        overrides = [_UNRENDERED] * all(hidden for _, hidden in pairs)
        overrides += [("is_holdout", True)] * any(layer.holdout for layer, _ in pairs)
        overrides += [("visible_camera", False)] * any(layer.indirect_only for layer, _ in pairs)
        yield obj, tuple(overrides)
