"""The engines that a game can come from, and the one table of how they differ."""

from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
Version = tuple[int, int, int]
ENGINE_ITEMS = (
    ("PLAYGRAPH", "Playgraph", "A game that was made here", 0),
    ("BGE", "Blender 2.7x", "The Blender Game Engine, up to 2.79", 1),
    ("UPBGE_02", "UPBGE 0.2", "UPBGE up to 0.2.5, which is built on Blender 2.7x", 2),
    ("UPBGE_03", "UPBGE 0.3+", "UPBGE from 0.3, which is built on Blender 2.8 or later", 3),
)


class Row(Generic[Value]):
    """One difference between the engines. Read from an `Engine`, it gives that engine's value."""

    def __init__(self, playgraph: Value, bge: Value, upbge_02: Value, upbge_03: Value) -> None:
        self._values = playgraph, bge, upbge_02, upbge_03

    def __get__(self, engine: Any, _: Any = None) -> Value:
        value: Value = self._values[engine.column]
        return value


class Engine:
    """One column of the table. Code asks for a row, and never for the engine's name.

    Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`.
    """

    def __init__(self, column: int) -> None:
        self.column = column

    # Whether a game is an old engine's at all.
    is_old = Row(False, True, True, True)
    # Only the constraints of bones acted, so import turns off those of objects.
    ignores_object_constraints = Row(False, True, True, False)

    # --- Scripts ---

    # Whether `*` between matrices, quaternions and vectors is what Blender 2.8 made `@`.
    star_is_product = Row(False, True, True, False)
    # Whether a script's number, boolean or string takes the type of the property that it sets.
    keeps_property_types = Row(False, True, True, True)
    # The unit of `addObject`'s time and of `life`, whatever the tick rate.
    life_frames_a_second = Row(60, 50, 50, 60)
    # Whether components run between the controllers and the actuators, or after both.
    components_precede_actuators = Row(False, True, True, True)
    # Whether the components of the deepest children run first, or those of the oldest objects.
    components_run_deepest_first = Row(False, False, False, True)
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
    # Whether a script can rename an object.
    names_can_change = Row(False, False, True, True)
    # Whether a pad's buttons have the numbers of its driver, and its D-pad is a hat.
    has_raw_joysticks = Row(False, True, False, False)

    # --- Logic bricks ---

    # Whether Ping Pong goes to and fro while it is on, and not just one way for each activation.
    ping_pong_repeats = Row(False, True, True, False)
    # The playback that a script means by KX_ACTIONACT_PINGPONG.
    ping_pong_mode = Row("PING_PONG", "PING_PONG", "PING_PONG_LOOP", "PING_PONG")
    # After which actions an interrupted loop plays again: "ALL", those of "EQUAL" priority, "NONE".
    loop_resumes_after = Row("ALL", "EQUAL", "NONE", "NONE")
    # Whether a sound that plays once is heard out when its object or its scene ends.
    sound_outlasts_object = Row(True, False, False, False)
    # Whether a Character Motion actuator with no Location stops the walk, and adds to last tick's.
    walk_is_always_set = Row(False, True, True, True)
    # Whether an inverted Keyboard sensor fires as it starts, with its key up.
    inverted_key_fires = Row(True, True, False, False)
    # Whether a mouse button that is already down fires a sensor that starts.
    held_button_fires = Row(True, False, True, True)
    # Whether objects' controllers run in the order in which their sensors fired, not by age.
    controllers_run_as_fired = Row(False, True, True, True)
    # Whether a fired controller still runs after an earlier script has turned its state off.
    fired_controller_runs = Row(False, True, True, True)
    # Whether `not` binds as `!` does, and an expression may lack a closing quote or bracket.
    old_expressions = Row(False, True, True, True)
    # The format in which a brick puts a float into a text.
    float_format = Row("", "f", "f", "f")
    # Whether a script's whole number below a setting's least is taken as that, not refused.
    clamps_settings = Row(False, True, True, True)
    # Whether the exit key no longer stops a game that has a Keyboard sensor for it.
    sensor_takes_exit_key = Row(False, True, True, True)
    # Whether a Steering actuator turns at once, and has its whole speed unless it avoids obstacles.
    steers_at_once = Row(False, True, True, True)
    # Whether a Steering actuator with no navigation mesh finds paths on the scene's own surface.
    has_walkable_surface = Row(True, False, False, False)
    # Whether a plain object follows a path at the height that it had, and not with its origin.
    keeps_height_on_path = Row(True, False, False, False)

    # --- Sound ---

    # Whether speakers play by themselves. UPBGE makes empties of them.
    plays_speakers = Row(True, False, False, False)
    # Whether sounds pause with their scene and have its volume, and `aud` listens from its camera.
    scene_governs_sounds = Row(True, False, False, False)

    # --- Physics and rays ---

    # A primitive is centred on the origin, and no shape follows a mesh that deforms.
    has_bullet_shapes = Row(False, True, True, True)
    # Scale along Z stretches a capsule's whole height, and not only what is between its ends.
    scales_whole_capsule = Row(True, False, True, False)
    # The root of a compound may itself have a parent.
    nests_compounds = Row(True, False, True, True)
    # The rays of scripts and sensors hit collision shapes, and not what is drawn.
    rays_hit_shapes = Row(False, True, True, True)
    # `rayCast` passes what is outside its mask even without `xray`.
    rays_pass_masked = Row(False, True, False, False)
    # Near and Radar find only Actors, and measure to their collision shapes.
    finds_only_actors = Row(False, True, True, True)
    # A Sensor object touches neither its parent nor another, and no Collision sensor reports it.
    hides_sensor_objects = Row(False, True, True, True)
    # A Collision sensor on an object with no body is not linked to its controllers.
    drops_bodiless_collision = Row(False, True, True, True)
    # A locked axis, or any rotation of a Dynamic body, keeps a velocity that logic gives it.
    locks_only_stop_forces = Row(False, True, True, True)
    # A body is still simulated while an action sets a part of its transform.
    simulates_animated = Row(False, True, True, True)
    # Contacts are Bullet's: none between static or held bodies, and no spin from a spawn's overlap.
    has_bullet_contacts = Row(False, True, True, True)
    # Speed limits act after each substep, so that a velocity that logic sets lasts for one.
    limits_speed_late = Row(False, True, True, True)
    # The limit of a 6DoF joint's motor is an impulse for each substep, and not a force.
    motor_limit_is_impulse = Row(False, True, True, False)
    # A character ignores the scene's gravity and `suspendDynamics`, and keeps its jump off a ledge.
    has_bullet_character = Row(False, True, True, True)
    # A character's `gravity` reads as a number, and not as a vector.
    character_gravity_is_number = Row(False, True, True, False)

    # --- Meshes ---

    # Whether a mesh's vertices are split by material, UV, normal and colour.
    splits_vertices = Row(False, True, True, True)
    # Whether materials, arrays of triangles and of quads, and layers are in the order of their use.
    orders_by_first_use = Row(False, True, False, False)
    # A face with more corners than this is its triangles. 0 is no limit.
    most_polygon_corners = Row(0, 4, 3, 4)
    # Whether a billboard is upright along its own Z axis, and is parallel to an orthographic view.
    # If not, it is along the world's, faces the camera's position, and is mirrored by its scale.
    billboards_have_own_axis = Row(True, False, True, True)
    # Whether a material's Text option makes bitmap text of its faces.
    has_bitmap_text = Row(True, True, False, False)

    # --- Drawing ---

    # Whether every game was drawn with GLSL, whatever its scene says.
    has_only_glsl = Row(True, False, True, True)
    # Whether Disable in Renders outlasts a script's `visible`. It was only how an object began.
    keeps_out_of_renders = Row(True, False, False, False)
    # Whether particle systems emit by themselves. A burst or a switch works in any game.
    plays_particles = Row(True, False, False, False)
    # Whether the members of a collection instance have its colour, as in Blender, or their own.
    instancer_gives_color = Row(True, False, False, False)


ENGINES = {name: Engine(column) for name, _, _, column in ENGINE_ITEMS}
