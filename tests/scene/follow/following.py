"""What the tests of followers share."""

from playgraph.runtime.blend import settings

EVERYTHING = {"position": True, "rotation": True, "scale": True}


def position(obj):
    return obj.node.world[:3, 3]


def stored(obj, target, **values):
    settings.ensure_registered()
    for name, value in {"target": target, **values}.items():
        setattr(obj.playgraph.follow, name, value)
    return obj
