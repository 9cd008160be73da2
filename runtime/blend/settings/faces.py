"""`Material.playgraph`: how the faces that have a material are drawn in play."""

from typing import Any, NamedTuple

from .fields import field_table, menu, read_fields, switch
from .pointers import pointed_to

_ORIENTATIONS = (
    ("NORMAL", "Normal", "They turn with their object", 0),
    ("BILLBOARD", "Billboard", "They stay upright, and turn their X axis to the camera", 1),
    ("HALO", "Halo", "They point their X axis at the camera", 2),
)


class FaceSettings(NamedTuple):
    """A material's settings. Neither changes what rays and bodies meet."""

    orientation: str = menu(_ORIENTATIONS, "Orientation", "Which way its faces are drawn in play")
    is_text: bool = switch(
        "Bitmap Text",
        "Draw each face once for each letter of the object's Text property, with the font in the "
        "material's image",
    )


FACE_FIELDS = field_table(FaceSettings)
PLAIN_FACES = FaceSettings()


def read_faces(material: Any) -> FaceSettings:
    stored = pointed_to(material, "playgraph")
    return FaceSettings(**read_fields(stored, FACE_FIELDS)) if stored else PLAIN_FACES
