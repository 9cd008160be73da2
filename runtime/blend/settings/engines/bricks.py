"""How the engines differ for bricks."""

from .row import Row


class BrickRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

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
