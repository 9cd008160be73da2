"""Any mix of the public verbs leaves the game where the naive one is."""

import bpy
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from mathutils import Euler
from naive_game import FIRST_FRAME, LAST_FRAME, RATE, FollowSystem, NaiveGame, Playing, Thing

import build
import playgraph
from oracle import assert_close

MOST_OBJECTS = 40
ACTIONS = {"BobAction": ((0, 0, 1), (1, 2, 4)), "ShotAction": ((-3, 1, 0), (2, -2, 1))}
TARGETS, OFFSET = {"Pet": "Tail", "Loose": "Pet", "Wing": "Trail"}, (1, 2, 3)
# Geometry comes from a drawn seed: drawn floats would be mostly ties and grazing rays.
seeds, picks = st.integers(0, 999).map(np.random.default_rng), st.integers(0, MOST_OBJECTS)


def fill_scene():
    mesh = build.cube_mesh()

    def cube(name, parent=None, **values):
        return build.add(name, mesh, parent, **values)

    base = cube("Base", location=(4, 0, 0), rotation_euler=(0.1, 0.2, 0.3))
    arm = cube("Arm", base, location=(0, 3, 0), scale=(0.5,) * 3)
    build.slow(cube("Tail", cube("Bob", arm), location=(3, 0, 0)), 2)
    cube("Loose", location=(-4, 1, 2))
    shot = cube("Shot", hide_viewport=True)
    build.slow(cube("Trail", shot, location=(0, -3, 0), hide_viewport=True), 1)
    cube("Pet", base, location=(0, -4, 1))
    cube("Wing", shot, location=(0, 0, 3), hide_viewport=True)
    for name, target in TARGETS.items():
        follow = bpy.data.objects[name].playgraph.follow
        follow.target, follow.offset, follow.half_life = bpy.data.objects[target], OFFSET, 0.0625
    for name, keys in ACTIONS.items():
        obj = bpy.data.objects[name.removesuffix("Action")]
        build.key(obj, "location", dict(zip((LAST_FRAME, FIRST_FRAME), keys[::-1], strict=True)))
    shot.playgraph.animation_start = "LOOP"


def naive_game(scene):
    things = {obj: Thing(obj.name, np.array(obj.matrix_basis, float)) for obj in scene.objects}
    for obj, thing in things.items():
        thing.parent = things.get(obj.parent)
        thing.slow = {"Tail": 2, "Trail": 1}.get(obj.name, 0)
        if obj.name in TARGETS:
            target = things[scene.objects[TARGETS[obj.name]]]
            thing.following = FollowSystem(target, np.array(OFFSET), "target", "XYZ", 0.0625)
        if keys := ACTIONS.get(f"{obj.name}Action"):
            mode = "loop" if obj.name == "Shot" else "timeline"
            thing.playing = thing.own_animation = Playing(*keys, mode)
    for thing in things.values():
        thing.lagging_frame = thing.rigid_frame if thing.slow else None
    hidden = [thing for obj, thing in things.items() if obj.hide_viewport]
    return NaiveGame([each for each in things.values() if each not in hidden], hidden)


class Plays(RuleBasedStateMachine):
    """Comparing is a rule and no invariant, so that writes can pile up unread."""

    def __init__(self, scene, kernels):
        super().__init__()
        self.game, self.naive = playgraph.Game(scene, RATE, kernels=kernels), naive_game(scene)
        self.real = {thing: self.game.objects[thing.name] for thing in self.naive.things}

    def teardown(self):
        try:
            self.compare()
            self.step(2)
            self.compare()
        finally:
            self.game.close()

    def pick(self, number):
        thing = self.naive.things[number % len(self.naive.things)]
        return thing, self.real[thing]

    @rule(who=picks, to=st.none() | picks, keep=st.booleans(), slow=st.sampled_from([0, 0, 1, 6]))
    def reparent(self, who, to, keep, slow):
        (thing, obj), (above, parent) = self.pick(who), (None,) * 2 if to is None else self.pick(to)
        slow = 0 if thing.following else slow  # The two would each wait for the other.
        if above and above.depends_on(thing):
            with pytest.raises(playgraph.InvalidValueError, match="cycle"):
                obj.set_parent(parent, keep, slow)
        else:
            obj.set_parent(parent, keep, slow)
            thing.set_parent(above, keep, slow)

    @precondition(lambda self: len(self.naive.things) < MOST_OBJECTS)
    @rule(who=st.none() | picks)
    def spawn(self, who):
        thing, template = (self.naive.hidden[0], "Shot") if who is None else self.pick(who)
        copies = self.naive.spawn(thing)
        waiting = [(thing, self.game.spawn(template))]
        while waiting:
            original, obj = waiting.pop()
            self.real[copies[original]] = obj
            waiting += self.paired_children(original, obj, copies)

    def paired_children(self, original, copy, originals):
        """Siblings can share a name, so their copies go by a mark that they inherit."""
        children = [each for each in originals if each.parent is original]
        by_mark = {child.get("mark", child.name): child for child in copy.children}
        assert len(by_mark) == len(children)
        pairs = [(each, by_mark[self.mark_of(each)]) for each in children]
        for obj in (copy, *copy.children):
            obj["mark"] = obj.id
        return pairs

    def mark_of(self, thing):
        return self.real[thing].get("mark", thing.name) if thing in self.real else thing.name

    @rule(who=picks)
    def destroy(self, who):
        thing, obj = self.pick(who)
        if len(self.naive.subtree(thing)) < len(self.naive.things):
            obj.destroy()
            self.naive.destroy(thing)

    @rule(who=picks, random=seeds, how=st.sampled_from(["move", "turn", "place"]))
    def write(self, who, random, how):
        thing, obj = self.pick(who)
        location, angles = random.uniform(-5, 5, 3), random.uniform(-1, 1, 3)
        size, matrix = random.uniform(0.8, 1.25), np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = np.array(Euler(angles).to_matrix()) * size, location
        if how == "move":
            obj.location = thing.basis[:3, 3] = location
        elif how == "turn":
            obj.rotation_euler, obj.scale = angles, (size,) * 3
            thing.basis[:3, :3] = matrix[:3, :3]
        else:
            obj.matrix_world, thing.basis = matrix, np.linalg.solve(thing.frame, matrix)

    @rule(who=picks, visible=st.booleans())
    def show(self, who, visible):
        thing, obj = self.pick(who)
        thing.visible = obj.visible = visible

    @rule(
        who=picks,
        action=st.sampled_from([*ACTIONS, None]),
        mode=st.sampled_from(["once", "loop", "ping_pong"]),
        speed=st.sampled_from([1, 0.5, 5]),
    )
    def animate(self, who, action, mode, speed):
        thing, obj = self.pick(who)
        obj.play(action, mode=mode, speed=speed) if action else obj.stop()
        thing.playing = action and Playing(*ACTIONS[action], mode, speed)
        thing.show_action()

    @rule(
        who=picks,
        to=picks,
        random=seeds,
        space=st.sampled_from(["target", "world"]),
        axes=st.sampled_from(["XYZ", "XY", "Z"]),
        half_life=st.sampled_from([0.05, 0]),
    )
    def follow(self, who, to, random, space, axes, half_life):
        (thing, obj), (followed, target) = self.pick(who), self.pick(to)
        offset = random.uniform(-3, 3, 3)
        how = {"offset": offset, "offset_space": space, "position": axes, "half_life": half_life}
        if followed.depends_on(thing):
            with pytest.raises(playgraph.InvalidValueError, match="cycle"):
                obj.follow(target, **how)
        elif not thing.slow:
            obj.follow(target, **how)
            thing.following = FollowSystem(followed, offset, space, axes, half_life)
            self.let_action_settle(thing)

    @rule(who=picks)
    def stop_following(self, who):
        thing, obj = self.pick(who)
        obj.follow(None)
        thing.following = None
        self.let_action_settle(thing)

    def let_action_settle(self, thing):
        """The manual does not say whether an action takes its axes back now or in the next tick."""
        if thing.playing:
            self.step(1)

    @rule(ticks=st.sampled_from([1, 2, 11]))
    def step(self, ticks):
        self.game.step(ticks)
        for _ in range(ticks):
            self.naive.step()

    @rule(at=picks, random=seeds)
    def cast_ray(self, at, random):
        origin = random.uniform(-9, 9, 3)
        direction = (self.pick(at)[0].world @ [*random.uniform(-1.2, 1.2, 3), 1])[:3] - origin
        direction /= np.linalg.norm(direction)
        distances = {obj: thing.ray_distance(origin, direction) for thing, obj in self.drawn()}
        nearest, hit = (
            min(distances.values(), default=np.inf),
            self.game.ray_cast(origin, direction),
        )
        assert bool(hit) == (nearest < np.inf)
        if hit:
            assert_close([hit.distance, distances[hit.object]], [nearest] * 2)

    @rule(random=seeds)
    def query_region(self, random):
        centre, radius = random.uniform(-6, 6, 3), random.uniform(1, 6)
        distances = {obj: thing.distance_to(centre) for thing, obj in self.drawn()}
        inside = {obj for obj, distance in distances.items() if distance < radius}
        assert set(self.game.objects_in_sphere(centre, radius)) == inside
        nearest = [distance for _, distance in self.game.nearest_objects(centre, 3)]
        assert_close([0, *nearest], [0, *sorted(distances.values())[:3]])

    def drawn(self):
        return [(thing, self.real[thing]) for thing in self.naive.things if thing.visible]

    @rule()
    def compare(self):
        worlds = dict(zip(self.game.objects, self.game.world_matrices(), strict=True))
        assert worlds.keys() == {self.real[thing] for thing in self.naive.things}
        for thing, obj in self.real.items():
            assert obj.alive == thing.alive
            if thing.alive:
                assert obj.parent is self.real.get(thing.parent)
                assert_close(worlds[obj], thing.world, obj)


def test_any_play_matches_the_naive_game(scene, kernels):
    fill_scene()
    size = settings(max_examples=settings().max_examples // 4, stateful_step_count=60)
    run_state_machine_as_test(lambda: Plays(scene, kernels.name), settings=size)
