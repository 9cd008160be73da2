"""How the engines differ in what they draw."""

from .row import Row

# Of a world's custom properties that imported materials read: its mist and ambient light.
WORLD_PREFIX = "bge_"


class LookRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

    # Whether every game was drawn with GLSL, whatever its scene says.
    has_only_glsl = Row(True, False, True, True)
    # Whether Disable in Renders outlasts a script's `visible`. It was only how an object began.
    keeps_out_of_renders = Row(True, False, False, False)
    # Whether the members of a collection instance have its colour, as in Blender, or their own.
    instancer_gives_color = Row(True, False, False, False)
