"""How the engines differ for physics."""

from .row import Row


class PhysicsRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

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
