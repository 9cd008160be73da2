"""The kinds of sensor."""

from ..fields import Field, amount, choice, field, menu, switch
from ..input_events import PAD_BUTTONS
from ..physics import EVERY_GROUP
from .model import Kind

# Every sensor has these.
PULSES = {
    "pulse_true": switch("Pulse While True", "Fire again and again while it is true"),
    "pulse_false": switch("Pulse While False", "Fire again and again while it is false"),
    "skip": amount(0, "Skip", "How many ticks to wait between pulses"),
    "level": switch("Level", "Fire when a controller's state is entered, even with no change"),
    "tap": switch("Tap", "Be true for one tick only"),
    "invert": switch("Invert", "Be true when it would be false"),
}
_AXES = "Y X Z NEGATIVE_X NEGATIVE_Y NEGATIVE_Z"
BONE_CONSTRAINT = {
    "bone": field("STRING", "", "Bone", "The bone that has the constraint"),
    "constraint": field("STRING", "", "Constraint", "The name of the constraint"),
}
_WITH = field("PROPERTY", "", "Property", "Only objects that have this property")
_MATERIAL = field("STRING", "", "Material", "Only objects that have the material of this name")
_XRAY = switch("X-Ray", "Look through whatever lacks the property or material")
_MASK = field("GROUPS", EVERY_GROUP, "Mask", "Only objects in one of these collision groups")
# By the numbers that BGE has for them.
STICK_DIRECTIONS = {1: "UP", 3: "DOWN", 2: "LEFT", 0: "RIGHT"}
HAT_DIRECTIONS = {
    1: "UP", 4: "DOWN", 8: "LEFT", 2: "RIGHT",
    9: "UP_LEFT", 3: "UP_RIGHT", 12: "DOWN_LEFT", 6: "DOWN_RIGHT",
}  # fmt: skip
STICKS = "LEFT", "RIGHT", "TRIGGERS"
PAD_AXES = "LEFT_X", "LEFT_Y", "RIGHT_X", "RIGHT_Y", "LEFT_TRIGGER", "RIGHT_TRIGGER"


def _sensor(label: str, description: str, **fields: Field) -> Kind:
    return Kind(label, description, fields | PULSES)


SENSORS = {
    "ALWAYS": _sensor("Always", "True from the start"),
    "KEYBOARD": _sensor(
        "Keyboard",
        "True while a key is down",
        key=field("KEY", "NONE", "Key", "The key"),
        all_keys=switch("All Keys", "Any key counts"),
        modifier_1=field("KEY", "NONE", "First Modifier", "A key that must be down as well"),
        modifier_2=field("KEY", "NONE", "Second Modifier", "A key that must be down as well"),
        log_toggle=field("PROPERTY", "", "Log Toggle", "Typing is logged while this is true"),
        log_target=field("PROPERTY", "", "Log Target", "The property that typing is added to"),
    ),
    "MOUSE": _sensor(
        "Mouse",
        "True for a button, the wheel, a movement, or while the pointer is over something",
        mode=choice(
            "LEFT_BUTTON MIDDLE_BUTTON RIGHT_BUTTON WHEEL_UP WHEEL_DOWN MOVEMENT OVER OVER_ANY "
            "BUTTON_4 BUTTON_5 BUTTON_6 BUTTON_7",
            "Event",
            "What it senses",
        ),
        property=_WITH._replace(modes=("OVER", "OVER_ANY")),
        material=_MATERIAL._replace(modes=("OVER", "OVER_ANY")),
        xray=_XRAY._replace(modes=("OVER", "OVER_ANY")),
        each_object=switch("Each Object", "Fire again for another object", "OVER_ANY"),
        mask=_MASK._replace(modes=("OVER", "OVER_ANY")),
    ),
    "COLLISION": _sensor(
        "Collision",
        "True while it touches something",
        property=_WITH,
        material=_MATERIAL,
        each_object=switch("Each Object", "Fire again when what it touches changes"),
    ),
    "NEAR": _sensor(
        "Near",
        "True while an object with the property is near. With no property, a body or character",
        property=_WITH,
        distance=amount(1.0, "Distance", "How near an object must come"),
        reset_distance=amount(2.0, "Reset Distance", "How far it must then go"),
    ),
    "RADAR": _sensor(
        "Radar",
        "True while an object with the property is in a cone. With none, a body or character",
        property=_WITH,
        axis=choice(_AXES, "Axis", "Its own axis along which the cone opens"),
        angle=field("ANGLE", 0.8, "Angle", "The whole opening of the cone", min=0),
        distance=amount(5.0, "Distance", "The length of the cone"),
    ),
    "RAY": _sensor(
        "Ray",
        "True while a ray along one of its axes hits something",
        property=_WITH,
        material=_MATERIAL,
        xray=_XRAY,
        axis=choice(_AXES, "Axis", "Its own axis along which the ray goes"),
        distance=amount(5.0, "Range", "The length of the ray"),
        mask=_MASK,
    ),
    "DELAY": _sensor(
        "Delay",
        "False for some ticks, and then true",
        delay=amount(0, "Delay", "How many ticks it is false"),
        duration=amount(0, "Duration", "How many ticks it is then true; 0 is for ever"),
        repeat=switch("Repeat", "Start again afterwards"),
    ),
    "MESSAGE": _sensor(
        "Message",
        "True in the tick after a message was sent to it",
        subject=field("STRING", "", "Subject", "Only messages with this subject"),
    ),
    "PROPERTY": _sensor(
        "Property",
        "True while a property passes a test",
        mode=choice("EQUAL NOT_EQUAL INTERVAL CHANGED LESS GREATER", "Test", "How it is compared"),
        property=field("PROPERTY", "", "Property", "The property to test"),
        value=field(
            "STRING",
            "",
            "Value",
            "What it is compared with, or the interval's least",
            "EQUAL NOT_EQUAL INTERVAL LESS GREATER",
        ),
        most=field("STRING", "", "Max", "The interval's greatest value", "INTERVAL"),
    ),
    "RANDOM": _sensor(
        "Random",
        "True or false by chance, the same in every play",
        seed=amount(0, "Seed", "The seed of its random numbers. With 0, the game chooses one"),
    ),
    "ACTUATOR": _sensor(
        "Actuator",
        "True while one of the object's actuators is running",
        actuator=field("STRING", "", "Actuator", "The name of the actuator"),
    ),
    "MOVEMENT": _sensor(
        "Movement",
        "True while the object moves",
        axis=choice(f"ALL {_AXES}", "Axis", "The way in which it must move"),
        local=switch("Local", "Go by its position from its parent, along its own axes"),
        threshold=amount(0.01, "Threshold", "It must move farther than this in a tick"),
    ),
    "ARMATURE": _sensor(
        "Armature",
        "True while a bone's constraint is enabled, or by how far an IK chain is from its target",
        mode=choice(
            "ENABLED DISTANCE_BELOW DISTANCE_ABOVE ANGLE_BELOW ANGLE_ABOVE", "Test", "What it tests"
        ),
        **BONE_CONSTRAINT,
        value=amount(
            0.0,
            "Value",
            "The distance, or the angle in radians, that it is compared with",
            "DISTANCE_BELOW DISTANCE_ABOVE ANGLE_BELOW ANGLE_ABOVE",
        ),
    ),
    "JOYSTICK": _sensor(
        "Joystick",
        "True while a gamepad's button is down, or a stick, a trigger or the D-pad is pushed",
        pad=amount(0, "Pad", "The index of the gamepad, from 0", max=7),
        mode=menu(
            (
                ("BUTTON", "Button", "A button is down", 0),
                ("STICK", "Stick", "A stick is pushed in a direction", 1),
                ("AXIS", "Axis or Trigger", "One axis of a stick, or a trigger, is off rest", 2),
                ("DPAD", "D-Pad", "The D-pad is pushed in exactly this direction", 3),
            ),
            "Event",
            "What it senses",
        ),
        button=choice(" ".join(PAD_BUTTONS).replace("PAD_", ""), "Button", "The button", "BUTTON"),
        stick=choice(" ".join(STICKS), "Stick", "The stick. Triggers are a third pair", "STICK"),
        direction=choice(" ".join(STICK_DIRECTIONS.values()), "Direction", "The way", "STICK"),
        axis=choice(" ".join(PAD_AXES), "Axis", "The axis", "AXIS"),
        dpad=choice(" ".join(HAT_DIRECTIONS.values()), "Direction", "The way", "DPAD"),
        all_events=switch(
            "All Events", "Any button or direction counts, and each change", "BUTTON STICK DPAD"
        ),
        threshold=amount(0.25, "Threshold", "How far it must be pushed", "STICK AXIS", max=1.0),
    ),
    "PLACEHOLDER": _sensor(
        "Placeholder",
        "Senses nothing. It keeps the name and links of an old game's sensor that Playgraph lacks",
        mode=choice("OTHER JOYSTICK", "Stands For", "The kind of sensor that scripts see"),
    ),
}
