"""A render engine that works here. Without graphics, EEVEE and Workbench crash Blender itself."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import PlaygraphError
from ...core.wording import counted

# Enough to see what happened, in seconds. Cycles' own defaults would take hours on a CPU.
_MOST_SAMPLES, _MOST_BOUNCES = 16, 4
_LAYERS = 64  # Of sprites, leaves and culled faces that a ray may pass through.
_MOST_PATHS = 2_500_000  # Samples times pixels. With no denoiser, four times as many.
_MOST_SECONDS = 60  # For the probe, which takes about three.
_WORKBENCH = "BLENDER_WORKBENCH"
_PROBE = f"""
import bpy, gpu
render = bpy.context.scene.render
render.engine, render.resolution_x, render.resolution_y = {_WORKBENCH!r}, 4, 4
bpy.ops.render.render()
print("\\nGraphics:", gpu.platform.device_type_get(), flush=True)
"""


def choose_engine(scene: Any, pixels: int) -> str:
    """Keep the scene's render engine if it works here, else set Cycles. Returns which, in words."""
    engine, why = scene.render.engine, ""
    if engine == _WORKBENCH:
        if graphics():
            return "Workbench"
        why = ", since Workbench needs OpenGL"
    elif engine.startswith("BLENDER_EEVEE"):
        # In software, EEVEE takes minutes to compile its shaders.
        if _may_have_gpu() and graphics() not in (None, "SOFTWARE"):
            return "EEVEE"
        why = ", since EEVEE needs a GPU"
    elif engine != "CYCLES":
        why = f", in place of {engine}"
    samples = _use_cycles(scene, pixels)
    return f"Cycles on the CPU with {counted(samples, 'sample')}{why}"


def graphics() -> str | None:
    """The kind of device that draws, found by a child that may crash. None if there is none."""
    if bpy.app.binary_path:
        command = [bpy.app.binary_path, "-b", "--factory-startup", "--python-expr", _PROBE]
    else:
        # Starting has put Blender's own scripts on the path, where a `bpy` hides the real one.
        path = [each for each in sys.path if not Path(each, "bpy", "utils").is_dir()]
        command = [sys.executable, "-P", "-c", f"import sys; sys.path[:] = {path!r}\n{_PROBE}"]
    with tempfile.TemporaryDirectory() as folder:  # For what a crash leaves behind.
        env = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), folder)
        try:
            said = subprocess.run(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_MOST_SECONDS,
                check=False,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return None
    words = said.decode(errors="replace").partition("\nGraphics:")[2].split()
    return words[0] if words else None


def _may_have_gpu() -> bool:
    devices = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")
    return sys.platform != "linux" or any(Path(each).exists() for each in devices)


def _use_cycles(scene: Any, pixels: int) -> int:
    if not bpy.app.build_options.cycles:
        raise PlaygraphError("The screenshot needs a GPU, or a Blender that has Cycles")
    if not hasattr(scene, "cycles"):
        import addon_utils

        addon_utils.enable("cycles", default_set=True)
    import _cycles  # type: ignore[import-not-found]

    scene.render.engine, cycles = "CYCLES", scene.cycles
    cycles.device, cycles.max_bounces = "CPU", min(cycles.max_bounces, _MOST_BOUNCES)
    cycles.transparent_max_bounces = max(cycles.transparent_max_bounces, _LAYERS)
    cycles.use_light_tree = False  # Where materials glow, it doubles the time.
    # Asking for a denoiser that this build lacks fails the render.
    cycles.use_denoising = bool(_cycles.with_openimagedenoise)
    if cycles.use_denoising:
        cycles.denoiser, cycles.denoising_use_gpu = "OPENIMAGEDENOISE", False
        cycles.denoising_prefilter = cycles.denoising_quality = "FAST"
    affordable = _MOST_PATHS * (1 if cycles.use_denoising else 4) // pixels
    cycles.samples = max(1, min(cycles.samples, _MOST_SAMPLES, affordable))
    scene.view_layers[0].samples = 0
    return int(cycles.samples)
