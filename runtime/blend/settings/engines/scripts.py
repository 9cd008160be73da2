"""How the engines differ for scripts."""

from .row import Row

Version = tuple[int, int, int]


class ScriptRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

    # Whether `*` between matrices, quaternions and vectors is what Blender 2.8 made `@`.
    star_is_product = Row(False, True, True, False)
    # The unit of `addObject`'s time and of `life`, whatever the tick rate.
    life_frames_a_second = Row(60, 50, 50, 60)
    # Whether components run between the controllers and the actuators, or after both.
    components_precede_actuators = Row(False, True, True, True)
    # Whether the components of the deepest children run first, or those of the oldest objects.
    components_run_deepest_first = Row(True, False, False, True)
    # Whether all new components start before any updates, or each does in its turn.
    components_start_together = Row(True, False, False, False)
    # Whether a component that starts in its turn also updates in that tick.
    component_updates_as_it_starts = Row(True, True, True, False)
    # `bge.app.version` and `upbge_version`, of the last release. None is the running Blender's.
    blender_version = Row[Version | None](None, (2, 79, 0), (2, 79, 7), None)
    upbge_version = Row[Version | None]((0, 36, 1), None, (0, 2, 5), (0, 36, 1))
    # Whether a NaN, a parent cycle, or a missing action or scene is skipped with a warning.
    carries_on = Row(False, True, True, True)
    # Whether a collection instance's members are children of its empty, or only start there.
    members_are_children = Row(True, False, False, False)
    names_can_change = Row(False, False, True, True)
