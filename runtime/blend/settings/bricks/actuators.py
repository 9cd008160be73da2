"""The kinds of actuator."""

from ..fields import Field, amount, choice, field, switch
from .model import Kind

_ZERO = 0.0, 0.0, 0.0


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


ACTUATORS = {
    "MOTION": _actuator(
        "Motion",
        "Moves, turns or pushes the object in every tick while it is on",
        mode=choice("SIMPLE CHARACTER", "Type", "A character walks, and can jump"),
        **_directed("location", "How far it moves in a tick", is_local=True),
        **_directed("rotation", "How far it turns in a tick", type="EULER", is_local=True),
        **_directed("force", "The force on a body", "SIMPLE"),
        **_directed("torque", "The torque on a body", "SIMPLE"),
        **_directed("linear_velocity", "The velocity to give a body", "SIMPLE"),
        **_directed("angular_velocity", "The spin to give a body", "SIMPLE"),
        add=switch("Add", "Add to the velocity or the walk that it has"),
        damping=amount(0, "Damping", "How many ticks it takes to reach those velocities", "SIMPLE"),
        jump=switch("Jump", "Jump when it is turned on", "CHARACTER"),
    ),
    "EDIT_OBJECT": _actuator(
        "Edit Object",
        "Adds an object, or ends, reshapes, aims or suspends this one",
        mode=choice("ADD END REPLACE_MESH TRACK_TO DYNAMICS", "Edit", "What it does"),
        object=field("Object", None, "Object", "The one to add or to track", "ADD TRACK_TO"),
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
        resume=switch("Continue", "Go on from where it stopped", "LOOP_STOP", True),
        blend_in=amount(0.0, "Blend In", "How many frames it takes to fade in"),
        priority=amount(0, "Priority", "A lower number is not interrupted by a higher"),
        layer=amount(0, "Layer", "Actions on different layers play together"),
        layer_weight=amount(0.0, "Layer Weight", "How much of the lower layers shows, up to 1"),
        additive=switch("Add", "Add that much of the lower layers to it, in place of blending"),
        frame_property=field("PROPERTY", "", "Frame Property", "A property to write the frame to"),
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
    ),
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
        "Quits or restarts the game, or saves or loads its global dictionary",
        mode=choice("QUIT RESTART SAVE LOAD", "Mode", "What it does"),
    ),
}
