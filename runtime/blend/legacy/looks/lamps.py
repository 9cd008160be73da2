"""Old lamps as today's lights, about as bright as they were."""

import math
from typing import Any

import bpy
import numpy as np

from ...convert.lamp_falloff import FALLOFF, WATTS, Falloff
from ...convert.report import Report
from ...versions import EEVEE_LINKS_LIGHTS
from ..blocks import Blocks
from ..model import Ref
from .model import Lamp, Looks, Mode, Placed, Scene
from .shaders import linear

_NO_SHADOWS = 1 << 8
_TWIN = "_playgraph_negative_twin"
_SHARP = 0.02  # The radius, in reaches, of a lamp with shadows.
_FAR = 10_000.0  # From there, a point lights a whole level as evenly as a sun.
_TYPICAL_COSINE = 0.85
_NONE = 1e-6  # A gain that gives no light, and by which scripts can still read the energy.


def store_lamps(looks: Looks, blocks: Blocks, report: Report) -> None:
    is_glsl, twins = looks.pipeline.mode == "GLSL", {}
    places = {each.lamp: (each, scene) for scene in looks.scenes.values() for each in scene.objects}
    falloffs = {ref: _falloff(old, is_glsl, places.get(ref)) for ref, old in looks.lamps.items()}
    for ref, old in looks.lamps.items():
        if (light := blocks.present(ref)) is None:
            continue
        scene = places[ref][1] if ref in places else None
        gain = _gain(looks, falloffs, scene, ref) * (-1.0 if old.is_negative else 1.0)
        has_shadow = is_glsl and old.has_shadow and not looks.pipeline.switched_off & _NO_SHADOWS
        falloff = falloffs[ref]._replace(gain=gain * falloffs[ref].gain)
        if old.has_texture and is_glsl:
            report.add(light, "it no longer projects its texture", "Put a cut-out in front of it")
        if old.type == "AREA" and is_glsl:  # GLSL took its size for zero.
            falloff = falloff._replace(gain=_NONE)
        is_only_shadow = old.is_only_shadow and is_glsl
        is_negative_sun = old.is_negative and (
            old.type == "SUN" or (old.type == "HEMI" and is_glsl)
        )
        needs_twin = has_shadow if is_only_shadow else is_negative_sun
        if needs_twin and light.library:
            problem = "it took light away, which it cannot do while it is linked"
            report.add(light, problem, "Import the linked file")
        if is_negative_sun or (is_only_shadow and (light.library or not has_shadow)):
            falloff = falloff._replace(gain=_NONE)
        _store(light, old, falloff, has_shadow, is_glsl)
        if needs_twin and not light.library:
            twins[light.session_uid] = abs(
                gain * math.pi * old.energy if is_negative_sun else light.energy
            )
        light.color = old.color if looks.pipeline.is_linear else [*map(linear, old.color)]
    _store_objects(looks, blocks, twins, report)


def _store_objects(looks: Looks, blocks: Blocks, twins: dict[int, float], report: Report) -> None:
    """What depends on where a lamp is. `twins` has the strength of each light's negative one."""
    for scene in looks.scenes.values():
        for placed in scene.objects:
            if (old := looks.lamps.get(placed.lamp)) and (obj := blocks.present(placed.ref)):  # type: ignore[arg-type]
                obj.visible_glossy = obj.data.specular_factor > 0  # Cycles goes by these.
                obj.visible_diffuse = old.has_diffuse
                if old.is_own_layer or looks.pipeline.mode != "GLSL":
                    _keep_to_layers(obj, placed, scene, blocks)
                if obj.light_linking.receiver_collection and not EEVEE_LINKS_LIGHTS:
                    report.add(obj, "it lights other layers too", "Play in Blender 4.3 or later")
                if obj.data.type == "SUN" and obj.data.use_shadow:
                    _let_through_skies(placed, scene, looks, blocks)
                if obj.data.session_uid in twins:
                    _add_negative(obj, old, twins[obj.data.session_uid])


def _store(light: Any, old: Lamp, falloff: Falloff, has_shadow: bool, is_glsl: bool) -> None:
    is_hemi = old.type == "HEMI" and is_glsl
    light.type = "SUN" if is_hemi else old.type if old.type in ("SUN", "SPOT") else "POINT"
    light = light.type_recast()
    if light.type == "SUN":
        # A sun that fills half the sky lights by (1 + cos) / 2, just as a hemi did.
        watts, light.angle = math.pi * falloff.gain, math.pi if is_hemi else 0.0
    else:
        falloff = falloff._replace(widest=_SHARP) if has_shadow else falloff
        watts, light.shadow_soft_size = falloff.fitted(old.distance)
        light.use_soft_falloff, light.use_custom_distance = True, bool(falloff.fades_out)
        light[FALLOFF] = [float(each) for each in falloff]
    light[WATTS], light.energy, light.cutoff_distance = watts, watts * old.energy, old.distance
    light.use_shadow, light.diffuse_factor = has_shadow, float(old.has_diffuse)
    # So wide a light has no highlight, and would only wash colours out.
    light.specular_factor = float(old.has_specular and not is_hemi)


def _add_negative(obj: Any, old: Lamp, strength: float) -> None:
    """Give a lamp a negative twin with no shadow. One that is as strong leaves only the shadow."""
    if any(_TWIN in each for each in obj.children):  # It is in another scene too.
        return
    light = obj.data.copy()
    light.animation_data_clear()
    light.energy, light.use_shadow = -strength, False
    twin = bpy.data.objects.new(f"{obj.name} (negative)", light)
    twin.parent, twin[_TWIN], twin.visible_glossy = obj, True, obj.visible_glossy
    twin.light_linking.receiver_collection = obj.light_linking.receiver_collection
    if light.type == "SUN":  # EEVEE ignores a negative one, so this is a point far away.
        light.type = "POINT"
        light, radius = light.type_recast(), _FAR * (10 if old.type == "HEMI" else 0.01)
        light.use_soft_falloff = light.use_custom_distance = True
        light.cutoff_distance = 100 * _FAR  # With no range or no radius, EEVEE 4.2 drops it.
        light.energy, light.shadow_soft_size = (
            -strength * 4 * math.pi * (_FAR**2 + radius**2),
            radius,
        )
        twin.location.z = _FAR / (abs(obj.scale.z) or 1.0)
    for collection in obj.users_collection:
        collection.objects.link(twin)


def _falloff(old: Lamp, is_glsl: bool, place: tuple[Placed, Scene] | None) -> Falloff:
    if old.type == "SUN" or (old.type == "HEMI" and is_glsl):
        return Falloff()
    reach = _reach(*place, is_spot=old.type == "SPOT") if place else None
    reach = min(max(reach or old.distance / 4, old.distance / 20), old.distance * 2)
    return (old.falloff if is_glsl else old.fixed_falloff)._replace(reach=reach)


def _gain(looks: Looks, falloffs: dict[Ref, Falloff], scene: Scene | None, own: Ref) -> float:
    """Without colour management, light was added up in sRGB: twice as much was far brighter."""
    exposure = scene.exposure if scene and looks.pipeline.mode == "GLSL" else 1.0
    if looks.pipeline.is_linear:
        return exposure
    shown = [each.lamp for each in scene.objects if each.layers & scene.layers] if scene else []
    lamps = [(looks.lamps[ref], falloffs[ref]) for ref in {*shown, own} if ref in looks.lamps]
    each = [old.energy * falloff.at(falloff.reach, old.distance) for old, falloff in lamps]
    # Lamps seldom all face the same surface.
    total = min(max(_TYPICAL_COSINE * (max(each) + sum(each)) / 2, 0.2), 1.2)
    return exposure * linear(total) / total


def _boxes(scene: Scene) -> tuple[list[Placed], Any, Any]:
    """The meshes that are shown, and the lowest and highest corners of their bounds."""
    meshes = [each for each in scene.objects if each.box and each.layers & scene.layers]
    matrices = np.reshape([each.matrix for each in meshes], (-1, 4, 4))
    boxes = np.reshape([each.box or () for each in meshes], (-1, 2, 3))
    centres = np.einsum("ni,nij->nj", boxes[:, 0], matrices[:, :3, :3]) + matrices[:, 3, :3]
    sizes = np.einsum("ni,nij->nj", np.abs(boxes[:, 1]), np.abs(matrices[:, :3, :3]))
    return meshes, centres - sizes, centres + sizes


def _reach(lamp: Placed, scene: Scene, is_spot: bool) -> float | None:
    """How far a lamp is from what it lights: where a spot points, or the meshes nearest to it."""
    meshes, low, high = _boxes(scene)
    at, back = np.array(lamp.matrix[12:15]), np.array(lamp.matrix[8:11])
    if is_spot and back.any():
        ray = -back / np.linalg.norm(back)
        ends = np.stack((low - at, high - at)) / np.where(np.abs(ray) < 1e-9, 1e-9, ray)
        enter, leave = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
        if len(hits := enter[(enter > 0) & (enter <= leave)]):
            return float(np.median(hits))
    lengths = np.linalg.norm(np.clip(at, low, high) - at, axis=1)
    # From inside a room, its walls are what is lit.
    lengths = np.where(lengths > 0, lengths, np.median(high - low, axis=1) / 2)
    return float(np.median(np.sort(lengths)[:8])) if meshes else None


def _keep_to_layers(obj: Any, lamp: Placed, scene: Scene, blocks: Blocks) -> None:
    """Exclude what shares no layer with it. What is added in play is on all that are shown."""
    apart = [
        each
        for each in scene.objects
        if each.layers & scene.layers and not each.layers & lamp.layers
    ]
    found = filter(None, (blocks.present(each.ref) for each in apart))
    unlit = [each for each in found if each.type == "MESH" or each.instance_collection]
    if unlit and lamp.layers & scene.layers:
        collection: Any = bpy.data.collections.new(f"Not lit by {obj.name}")
        for each in unlit:
            collection.objects.link(each)
        for member in collection.collection_objects:
            member.light_linking.link_state = "EXCLUDE"
        obj.light_linking.receiver_collection = collection


def _let_through_skies(sun: Placed, scene: Scene, looks: Looks, blocks: Blocks) -> None:
    """Only what was in front of a sun cast shadows, so a dome round it did not."""
    meshes, low, high = _boxes(scene)
    is_around = ((low < sun.matrix[12:15]) & (high > sun.matrix[12:15])).all(axis=1)
    unlit = {
        blocks.present(ref) for ref, old in looks.materials.items() if old.mode & Mode.SHADELESS
    }
    for index in np.flatnonzero(is_around):
        obj = blocks.present(meshes[index].ref)
        if (
            obj
            and obj.material_slots
            and all(each.material in unlit for each in obj.material_slots)
        ):
            obj.visible_shadow = False
