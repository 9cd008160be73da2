"""Run in a new process: warms up, plays a bit of everything, and prints what Numba compiled."""

import itertools
import json
import sys

import bpy
import numpy as np

import build
import playgraph
from playgraph.runtime.core.kernels import load_kernels, numba_untried
from playgraph.runtime.core.warm_up import pending_steps
from random_scene import RandomScene

CHANNELS = (
    {},
    {"position": "XY", "rotation": True, "scale": True},
    {"rotation": "Z", "scale": "Y", "offset": (1, 0, 0), "offset_space": "world"},
    {"look_at": True, "snap": True},
    {"look_at": "Z"},
)
RESPONSES = ({"half_life": 0.1}, {"spring": (2, 0.5)}, {"expression": "t * t"})


def signatures():
    from numba.core.dispatcher import Dispatcher

    modules = [each for name, each in sys.modules.items() if ".kernels.compiled." in name]
    found = [each for module in modules for each in vars(module).values()]
    return {
        f"{each.__name__}{signature}"
        for each in found
        if isinstance(each, Dispatcher)
        for signature in each.signatures
    }


def query(game):
    game.step(2)
    game.ray_cast((0, 0, 50), (0, 0, -1))
    game.ray_cast(np.zeros(3, np.float32), (1, 0, 0), 5)
    origins = np.random.default_rng(0).uniform(-3, 3, (3, 200)).T
    for some in (origins, origins[::2].astype(np.float32), origins[:1], origins[:0]):
        game.ray_cast_many(some, (0, 0, -1))
    game.pick(900, 500)
    game.visible_objects()


def play():
    bpy.ops.wm.read_homefile(use_empty=True)
    RandomScene(3).fill(25)
    build.cube("Floor", location=(0, 0, -31), scale=(20, 20, 1))
    build.cube("Pillar", location=(0, 0, -30))
    build.camera(location=(0, 0, 20))
    build.skin(build.cube("Body"), build.waving_rig(), "Fore")
    build.slow(build.cube("Tail", bpy.data.objects["Rig"]), 3)
    build.key(build.cube("Pet"), "color", {1: (0, 0, 0, 1), 9: (1, 1, 1, 1)})
    with playgraph.Game(bpy.context.scene, kernels="numba") as game:
        rig = game.objects["Rig"]
        rig.play(weight=0.5, blend_in=0.1)
        game.objects["Pet"].value("color")
        query(game)
        game.spawn("Pet").navigate((9, 9, 0), radius=0.1)
        game.find_path((9, 9, -30), (-9, -9, -30), within=99)
        # Several at once, and one by one: NumPy may lay out their arrays differently.
        for count, parent, bone in ((3, None, None), (1, None, "Fore"), (1, rig, None)):
            for channels, response in itertools.product(CHANNELS, RESPONSES):
                pets = [game.spawn("Pet") for _ in range(count)]
                for pet in pets:
                    pet.set_parent(parent)
                    pet.follow(rig, bone=bone, **channels, **response)
                game.step(2)
                if count > 1:
                    for pet in pets:
                        pet.destroy()
                    game.step()
            query(game)


def main():
    untried = [numba_untried("numba"), numba_untried("numpy"), "numba" in sys.modules]
    kernels = load_kernels("numba")
    untried.append(numba_untried("numba"))
    left = []
    for step in pending_steps(kernels):
        step()
        left.append(len(pending_steps(load_kernels("numba"))))
    warmed = signatures()
    play()
    late = sorted(signatures() - warmed)
    result = {"untried": untried, "left": left, "warmed": len(warmed), "late": late}
    print("RESULT", json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
