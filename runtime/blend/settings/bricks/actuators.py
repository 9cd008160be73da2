"""The kinds of actuator."""

import math

from ..fields import Field, amount, choice, field, switch
from .model import Kind
from .sensors import BONE_CONSTRAINT

_ZERO = 0.0, 0.0, 0.0
_CASTING = "DISTANCE FORCE_FIELD"
_FOLLOWING = "PATH_FOLLOWING"
_CHANGING = "ENABLE DISABLE SET_TARGET SET_WEIGHT SET_INFLUENCE"
_FALLOFF = {
    "distance_reference": amount(1.0, "Reference Distance", "Where it has its own volume"),
    "distance_maximum": amount(1e38, "Max Distance", "Beyond this it gets no quieter"),
    "attenuation": amount(1.0, "Rolloff", "How fast it fades with distance"),
    "volume_minimum": amount(0.0, "Min Gain", "The quietest that distance makes it"),
    "volume_maximum": amount(1.0, "Max Gain", "The loudest that nearness makes it"),
    "cone_angle_inner": field(
        "ANGLE", math.tau, "Inner Cone", "The opening, round its -Z axis, with the whole volume"
    ),
    "cone_angle_outer": field("ANGLE", math.tau, "Outer Cone", "Beyond it, the Outer Gain counts"),
    "cone_volume_outer": amount(0.0, "Outer Gain", "Its volume outside the outer cone"),
}


def _actuator(label: str, description: str, **fields: Field) -> Kind:
    return Kind(label, description, fields)


def _directed(
    name: str, description: str, modes: str = "", type: str = "VECTOR", is_local: bool = False
) -> dict[str, Field]:
    return {
        name: field(type, _ZERO, name.replace("_", " ").title(), description, modes),
        f"local_{name}": switch("Local", "In the object's own axes", modes, is_local),
    }


def _look(axis: str, about: str, limit: float, is_local: bool) -> dict[str, Field]:
    way = axis.upper()
    fields = {
        "use": switch(f"Use {way}", f"Turn by the mouse's {way}", default=True),
        "sensitivity": field("FLOAT", 2.0, "Sensitivity", "Radians for crossing the whole window"),
        "threshold": amount(0.0, "Threshold", "The least share of the window that counts"),
        "least": field("ANGLE", -limit, "Min", "The least angle; 0 is no limit"),
        "most": field("ANGLE", limit, "Max", "The greatest angle; 0 is no limit"),
        "axis": choice(about, "Axis", "The axis to turn about"),
        "local": switch("Local", "The object's own axis", default=is_local),
        "reset": switch("Reset", "Put the pointer back in the middle", default=True),
    }
    return {f"{name}_{axis}": each._replace(modes=("LOOK",)) for name, each in fields.items()}


def _servo() -> dict[str, Field]:
    gains = "The gains for the velocity that is missing, for its sum over ticks, and for its change"
    fields = {
        "object": field("Object", None, "Reference", "The velocity is relative to this one's"),
        "pid": field("VECTOR", (30.0, 0.5, 0.0), "PID", gains),
        **{
            f"limit_{axis.lower()}": switch(f"Limit {axis}", f"Keep its {axis} force in the range")
            for axis in "XYZ"
        },
        "least": field("VECTOR", _ZERO, "Min", "The least force or torque on a limited axis"),
        "most": field("VECTOR", _ZERO, "Max", "The greatest force or torque on a limited axis"),
    }
    return {name: each._replace(modes=("SERVO", "ANGULAR_SERVO")) for name, each in fields.items()}


ACTUATORS = {
    "MOTION": _actuator(
        "Motion",
        "Moves, turns or pushes the object in every tick while it is on",
        mode=choice(
            "SIMPLE CHARACTER SERVO ANGULAR_SERVO",
            "Type",
            "A character walks, and can jump. A servo pushes a body until it has a velocity",
        ),
        **_directed("location", "How far it moves in a tick", "SIMPLE CHARACTER", is_local=True),
        **_directed("rotation", "How far it turns in a tick", "SIMPLE CHARACTER", "EULER", True),
        **_directed("force", "The force on a body", "SIMPLE"),
        **_directed("torque", "The torque on a body", "SIMPLE"),
        **_directed("linear_velocity", "The velocity to give a body", "SIMPLE SERVO"),
        **_directed("angular_velocity", "The spin to give a body", "SIMPLE ANGULAR_SERVO"),
        add=switch("Add", "Add to the velocity or the walk that it has", "SIMPLE CHARACTER"),
        damping=amount(0, "Damping", "How many ticks it takes to reach those velocities", "SIMPLE"),
        jump=switch("Jump", "Jump when it is turned on", "CHARACTER"),
        **_servo(),
    ),
    "EDIT_OBJECT": _actuator(
        "Edit Object",
        "Adds an object or a burst, or ends, reshapes, aims or suspends this one",
        mode=choice("ADD END REPLACE_MESH TRACK_TO DYNAMICS BURST", "Edit", "What it does"),
        object=field(
            "Object",
            None,
            "Object",
            "The one to add or to track, or the emitter to fire here in place of this one",
            "ADD TRACK_TO BURST",
        ),
        count=amount(0, "Count", "How many particles; 0 is the system's Number", "BURST"),
        time=amount(
            0,
            "Time",
            "Its life in sixtieths of a second, or 0; or how slowly it turns",
            "ADD TRACK_TO",
        ),
        **_directed("linear_velocity", "The velocity to give it", "ADD"),
        **_directed("angular_velocity", "The spin to give it", "ADD"),
        mesh=field("Mesh", None, "Mesh", "The mesh to show", "REPLACE_MESH"),
        use_display_mesh=switch("Show", "Show it", "REPLACE_MESH", True),
        use_physics_mesh=switch("Physics", "Collide with it too", "REPLACE_MESH"),
        use_3d=switch("3D", "Tilt up and down too", "TRACK_TO"),
        track_axis=choice(
            "Y X Z NEGATIVE_X NEGATIVE_Y NEGATIVE_Z", "Track", "The axis to aim", "TRACK_TO"
        ),
        up_axis=choice("Z X Y", "Up", "The axis to keep up", "TRACK_TO"),
        operation=choice(
            "RESTORE_DYNAMICS SUSPEND_DYNAMICS ENABLE_RIGID_BODY DISABLE_RIGID_BODY SET_MASS "
            "RESTORE_PHYSICS SUSPEND_PHYSICS",
            "Operation",
            "What it does to its body",
            "DYNAMICS",
        ),
        mass=amount(1.0, "Mass", "For Set Mass", "DYNAMICS"),
        children=switch("Children", "Suspend or restore its descendants' physics too", "DYNAMICS"),
        free_joints=switch("Free Joints", "Suspend Physics removes its joints", "DYNAMICS"),
    ),
    "ACTION": _actuator(
        "Action",
        "Plays an action",
        mode=choice(
            "PLAY PING_PONG FLIPPER LOOP_STOP LOOP_END PROPERTY PING_PONG_LOOP",
            "Playback",
            "Once; forwards and back by turns; forwards while on and back while off; in a loop "
            "that stops at once, or at its end; at the frame that a property gives; or forwards "
            "and back for ever",
        ),
        action=field("Action", None, "Action", "The action"),
        start=field("FLOAT", 0.0, "Start", "The first frame. With End 0 too, the whole action"),
        end=field("FLOAT", 0.0, "End", "The last frame"),
        property=field("PROPERTY", "", "Property", "The one that gives the frame", "PROPERTY"),
        resume=switch("Continue", "Go on from where it stopped", "LOOP_STOP FLIPPER", True),
        blend_in=amount(0.0, "Blend In", "How many frames it takes to fade in"),
        priority=amount(0, "Priority", "A lower number is not interrupted by a higher"),
        layer=amount(0, "Layer", "Actions on different layers play together"),
        layer_weight=amount(0.0, "Layer Weight", "How much of the lower layers shows, up to 1"),
        additive=switch("Add", "Add that much of the lower layers to it, in place of blending"),
        frame_property=field("PROPERTY", "", "Frame Property", "A property to write the frame to"),
        transform=choice(
            "SET OFFSET FORCE",
            "Transform",
            "The object's keys are its transform, an offset from where it starts, or a force and a "
            "torque",
        ),
        local=switch("Local", "An offset or a force is in the object's own axes"),
        children=switch("Children", "Keep what its descendants play on this layer at its frame"),
    ),
    "PROPERTY": _actuator(
        "Property",
        "Changes a property",
        mode=choice(
            "ASSIGN ADD COPY TOGGLE LEVEL", "Mode", "Level is true while the actuator is on"
        ),
        property=field("PROPERTY", "", "Property", "The property to change"),
        value=field(
            "STRING",
            "",
            "Value",
            'An expression, such as 1, "text" or score * 2. For Copy, the '
            "name of the other's property",
            "ASSIGN ADD COPY",
        ),
        object=field("Object", None, "Object", "The one to copy from", "COPY"),
    ),
    "MESSAGE": _actuator(
        "Message",
        "Sends a message",
        mode=choice("TEXT PROPERTY", "Body Type", "Whether the body is a text or names a property"),
        to=field("STRING", "", "To", "The name of the objects that get it; with none, all do"),
        subject=field("STRING", "", "Subject", "What Message sensors go by"),
        body=field("STRING", "", "Body", "What it says"),
    ),
    "MOUSE": _actuator(
        "Mouse",
        "Turns the object with the mouse, or shows or hides the pointer",
        mode=choice("LOOK VISIBILITY", "Mode", "What it does"),
        visible=switch("Visible", "Show the pointer", "VISIBILITY", True),
        **_look("x", "Z X Y", 0.0, is_local=False),
        **_look("y", "X Y Z", 1.5707963, is_local=True),
    ),
    "CAMERA": _actuator(
        "Camera",
        "Keeps the object behind another, and looking at it",
        object=field("Object", None, "Object", "The one to look at"),
        height=field("FLOAT", 3.0, "Height", "How far above that it tries to be"),
        least=amount(5.0, "Min", "The nearest that it comes"),
        most=amount(8.0, "Max", "The farthest that it falls behind"),
        axis=choice("Y X NEGATIVE_X NEGATIVE_Y", "Axis", "The other's axis that it stays behind"),
        damping=amount(1 / 32, "Damping", "How strongly it is drawn behind"),
    ),
    "PARENT": _actuator(
        "Parent",
        "Gives the object a parent, or takes it away",
        mode=choice("SET REMOVE", "Mode", "What it does"),
        object=field("Object", None, "Parent", "The new parent", "SET"),
        ghost=switch("Ghost", "Stop nothing while it has that parent", "SET", True),
        compound=switch("Compound", "Become a part of a Compound parent's shape", "SET", True),
    ),
    "STATE": _actuator(
        "State",
        "Changes which of the object's controllers work",
        mode=choice(
            "SET ADD REMOVE CHANGE", "Operation", "Change turns each on if off, and off if on"
        ),
        states=field("STATES", 1, "States", "The states"),
    ),
    "VISIBILITY": _actuator(
        "Visibility",
        "Shows or hides the object",
        visible=switch("Visible", "Show it", default=True),
        children=switch("Children", "Also its children and their descendants"),
    ),
    "SOUND": _actuator(
        "Sound",
        "Plays a sound",
        mode=choice(
            "PLAY_END PLAY_STOP LOOP_STOP LOOP_END PING_PONG PING_PONG_STOP",
            "Playback",
            "Once, in a loop, or forwards and back. Stop ends at once when it is turned off",
        ),
        sound=field("Sound", None, "Sound", "The sound"),
        volume=amount(1.0, "Volume", "1 is as recorded"),
        pitch=field("FLOAT", 0.0, "Pitch", "In semitones"),
        use_3d=switch("3D", "Hear it from where the object is"),
        **_FALLOFF,
    )._replace(switches=dict.fromkeys(_FALLOFF, "use_3d")),
    "RANDOM": _actuator(
        "Random",
        "Gives a property a value by chance, the same in every play",
        mode=choice(
            "INT_UNIFORM FLOAT_UNIFORM BOOL_UNIFORM BOOL_BERNOULLI INT_POISSON FLOAT_NORMAL "
            "FLOAT_EXPONENTIAL BOOL_CONSTANT INT_CONSTANT FLOAT_CONSTANT",
            "Distribution",
            "Which values it gives, and how often",
        ),
        property=field("PROPERTY", "", "Property", "The property to change"),
        seed=amount(0, "Seed", "The seed of its random numbers. With 0, the game chooses one"),
        first=field("FLOAT", 0.0, "First", "The least, the chance, the mean or the constant"),
        second=field(
            "FLOAT",
            1.0,
            "Second",
            "The greatest, or the standard deviation",
            "INT_UNIFORM FLOAT_UNIFORM FLOAT_NORMAL",
        ),
    ),
    "SCENE": _actuator(
        "Scene",
        "Restarts, changes, adds, removes or suspends a scene, or changes the camera",
        mode=choice(
            "RESTART SET CAMERA ADD_OVERLAY ADD_BACKGROUND REMOVE SUSPEND RESUME",
            "Mode",
            "What it does",
        ),
        scene=field(
            "Scene",
            None,
            "Scene",
            "The scene",
            "SET ADD_OVERLAY ADD_BACKGROUND REMOVE SUSPEND RESUME",
        ),
        object=field("Object", None, "Camera", "With none, the object itself", "CAMERA"),
    ),
    "GAME": _actuator(
        "Game",
        "Quits or restarts the game, starts another, or saves or loads its global dictionary",
        mode=choice("QUIT RESTART SAVE LOAD START SCREENSHOT", "Mode", "What it does"),
        file=field("STRING", "", "File", "Its path, such as //level2.blend", "START SCREENSHOT"),
    ),
    "CONSTRAINT": _actuator(
        "Constraint",
        "Keeps the object within a range, at a distance from a surface, upright or hovering",
        mode=choice(
            "LOCATION DISTANCE ORIENTATION FORCE_FIELD",
            "Type",
            "Limit its position; keep it by a surface; aim an axis; or hold a body up on a spring",
        ),
        axis=choice(
            "Z X Y NEGATIVE_X NEGATIVE_Y NEGATIVE_Z NONE",
            "Axis",
            "The axis to limit or to aim, or along which to look for a surface",
        ),
        least=field("FLOAT", 0.0, "Min", "The least position on that axis", "LOCATION"),
        most=field("FLOAT", 0.0, "Max", "The greatest position on that axis", "LOCATION"),
        direction=field(
            "VECTOR", (0.0, 0.0, 1.0), "Direction", "Where the axis is to point", "ORIENTATION"
        ),
        least_angle=field("ANGLE", 0.0, "Min Angle", "The least angle from that", "ORIENTATION"),
        most_angle=field("ANGLE", 0.0, "Max Angle", "The greatest angle from that", "ORIENTATION"),
        local=switch("Local", "Look along the object's own axis", "DISTANCE"),
        range=field("FLOAT", 2.0, "Range", "How far it looks", "DISTANCE"),
        keep_distance=switch("Keep Distance", "Move it to the Distance", "DISTANCE", True),
        distance=field("FLOAT", 1.0, "Distance", "How far from the surface it is kept", _CASTING),
        radius=amount(0.0, "Radius", "The Distance begins this far from it", "FORCE_FIELD"),
        force=field("FLOAT", 1.0, "Force", "The most speed that it adds in a tick", "FORCE_FIELD"),
        spring_damping=field(
            "FLOAT", 0.1, "Spring Damping", "The share of its bounce lost in a tick", "FORCE_FIELD"
        ),
        normal=switch("Normal", "Turn the axis into the surface; or slide down it", _CASTING),
        align=switch("Align", "Also turn it by a spring, to face the surface", "FORCE_FIELD"),
        spin_damping=field(
            "FLOAT", 0.0, "Spin Damping", "For Align. With 0, the Spring Damping", "FORCE_FIELD"
        ),
        property=field("PROPERTY", "", "Property", "Only a surface with this property", _CASTING),
        material=field("STRING", "", "Material", "Only a surface with this material", _CASTING),
        persistent=switch("Persistent", "Stay on while it finds no surface", _CASTING),
        damping=amount(
            0, "Damping", "How slowly it acts, in ticks", "LOCATION DISTANCE ORIENTATION"
        ),
        rotation_damping=amount(
            0, "Rotation Damping", "How slowly it turns. With 0, the Damping", "DISTANCE"
        ),
        time=amount(0, "Time", "After this many ticks it turns itself off; 0 is never"),
    ),
    "ARMATURE": _actuator(
        "Armature",
        "Changes a constraint of one of the object's bones",
        mode=choice(
            "ENABLE DISABLE SET_TARGET SET_WEIGHT SET_INFLUENCE RUN",
            "Mode",
            "What it does. Run is for old games: an armature's constraints always run",
        ),
        **{
            name: each._replace(modes=tuple(_CHANGING.split()))
            for name, each in BONE_CONSTRAINT.items()
        },
        object=field("Object", None, "Target", "With none, the constraint's own", "SET_TARGET"),
        pole=field("Object", None, "Pole Target", "With none, the IK chain's own", "SET_TARGET"),
        weight=amount(1.0, "Weight", "The weight of the IK constraint", "SET_WEIGHT", max=1.0),
        influence=amount(1.0, "Influence", "From 0 to 1", "SET_INFLUENCE", max=1.0),
    ),
    "COLLECTION": _actuator(
        "Collection",
        "Suspends, resumes or spawns a collection's objects, or shows them over the scene",
        mode=choice("SUSPEND RESUME ADD_OVERLAY REMOVE_OVERLAY SPAWN", "Mode", "What it does"),
        collection=field("Collection", None, "Collection", "The collection"),
        logic=switch("Logic", "Their bricks, components and actions", "SUSPEND RESUME", True),
        physics=switch("Physics", "Their bodies", "SUSPEND RESUME", True),
        visibility=switch("Visibility", "Hide or show them", "SUSPEND RESUME", True),
        object=field("Object", None, "Camera", "The camera that sees the overlay", "ADD_OVERLAY"),
        **_directed("linear_velocity", "The velocity to give each copy", "SPAWN"),
        **_directed("angular_velocity", "The spin to give each copy", "SPAWN"),
    ),
    "VIBRATION": _actuator(
        "Vibration",
        "Makes a gamepad rumble",
        mode=choice("PLAY STOP", "Mode", "What it does"),
        pad=amount(0, "Pad", "The index of the gamepad, from 0", max=7),
        low=amount(0.4, "Low Frequency", "The strength of the slow motor", "PLAY", max=1.0),
        high=amount(0.0, "High Frequency", "The strength of the fast motor", "PLAY", max=1.0),
        milliseconds=amount(500, "Duration", "How many milliseconds it lasts", "PLAY"),
    ),
    "STEERING": _actuator(
        "Steering",
        "Moves the object towards another, away from it, or along a path to it",
        mode=choice(
            "SEEK FLEE PATH_FOLLOWING", "Behavior", "Straight at it, straight away, or round walls"
        ),
        object=field("Object", None, "Target", "The object to go to, or to flee from"),
        navmesh=field(
            "Object", None, "Navigation Mesh", "The mesh to walk on. With none, the scene's surface"
        ),
        distance=amount(1.0, "Distance", "How near the target it stops, or how far it flees"),
        velocity=amount(3.0, "Velocity", "Its speed, in metres a second"),
        acceleration=amount(20.0, "Acceleration", "The speed gained in a second. 0 is at once"),
        turn_speed=amount(600.0, "Turn Speed", "The degrees turned in a second. 0 is at once"),
        facing=choice(
            "Y X Z NEGATIVE_X NEGATIVE_Y NEGATIVE_Z NONE", "Facing", "The axis that points ahead"
        ),
        normal_up=switch("Normal Up", "Tilt it with the slope of the navigation mesh"),
        self_terminated=switch("Self Terminated", "Turn off on reaching the Distance"),
        lock_z_velocity=switch("Lock Z Velocity", "A dynamic body loses its speed up or down"),
        update_period=amount(
            250, "Update Period", "Milliseconds between searches; -1 is once", _FOLLOWING, min=-1
        ),
        visualize=switch("Visualize", "Draw its path, and its velocity among obstacles"),
    ),
    "PLACEHOLDER": _actuator(
        "Placeholder",
        "Does nothing. It keeps the name and links of an old game's actuator that Playgraph lacks",
        mode=choice(
            "OTHER FILTER_2D STEERING VIBRATION", "Stands For", "The kind that scripts see"
        ),
    ),
}
