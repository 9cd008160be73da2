"""Logic bricks, in few words."""

from playgraph.runtime.blend.settings import Brick, End, Logic, store_logic


def _maker(category):
    return lambda kind, name=None, **values: Brick(category, kind, name or kind.title(), values)


sensor, controller, actuator = map(_maker, ("SENSOR", "CONTROLLER", "ACTUATOR"))


def key(name, **values):
    return sensor("KEYBOARD", name, key=name, **values)


def count(name="n"):
    return actuator("PROPERTY", f"Count {name}", mode="ADD", property=name, value="1")


def wire(obj, *chains, state=1):
    """Each chain has sensors, at most one controller (else an And), and actuators. An `End` among
    them is another object's brick."""
    bricks, links = {}, []
    for number, chain in enumerate(chains):
        if all(each.category == "ACTUATOR" for each in chain):  # For other objects to link to.
            bricks |= {End(each.category, each.name): each for each in chain}
            continue
        middle = [each for each in chain if each.category == "CONTROLLER"]
        middle = middle[0] if middle else controller("AND", f"And {number}")
        ends = {}
        for each in (*chain, middle):
            end = each if isinstance(each, End) else End(each.category, each.name)
            ends[end] = None
            if each is not end:
                bricks[end] = each
        (centre,) = (each for each in ends if each.category == "CONTROLLER")
        links += [(each, centre) for each in ends if each.category == "SENSOR"]
        links += [(centre, each) for each in ends if each.category == "ACTUATOR"]
    store_logic(obj, Logic(tuple(bricks.values()), tuple(links), state))
    return obj


def with_properties(obj, **properties):
    for name, value in properties.items():
        obj[name] = value
    return obj


def as_body(obj, kind, **values):
    from playgraph.runtime.blend import settings

    settings.ensure_registered()
    for name, value in {"type": kind, **values}.items():
        setattr(obj.playgraph.physics, name, value)
    return obj


def series(game, ticks, read):
    """What `read` gives after each of that many ticks."""
    return [game.step() or read() for _ in range(ticks)]


def problems(game):
    return [f"{line.object}: {line.problem}" for line in game.report]
