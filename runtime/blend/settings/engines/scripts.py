"""How the engines differ for scripts."""

from .row import Row


class ScriptRows:
    """Each row is `Row(Playgraph, Blender 2.7x, UPBGE 0.2, UPBGE 0.3 and later)`."""

    # Whether `*` between matrices, quaternions and vectors is what Blender 2.8 made `@`.
    star_is_product = Row(False, True, True, False)
