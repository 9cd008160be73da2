"""The one tree as a pip package and as a Blender extension."""

import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from blender_programs import ROOT, extension_tool_of_executable, extension_tool_of_module
from real_blender import ENVIRONMENT, EXTENSION_MODULE, PATIENCE, build_extension, run_build
from wheels import PLATFORMS, has_rapier, has_wheels, requirement, this_platform, wheels_for

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
SOURCES = [
    path.relative_to(ROOT)
    for pattern in ("__init__.py", "testing.py", "addon/**/*.py", "runtime/**/*.py")
    for path in ROOT.glob(pattern)
]
BENCHMARKS = re.compile(r"runtime/apps/(bench/.*|cli/bench(_table)?\.py)")
HERE = this_platform() if has_wheels(this_platform()) else "no-physics"
# A body falls, on the extension's own wheels, before and after it is disabled and enabled.
FALLS = f"""
import addon_utils, importlib, sys
user = bpy.utils.resource_path("USER")
sys.path.sort(key=lambda folder: not folder.startswith(user))  # Pip has given this Python some too.
for _ in range(2):
    scene = bpy.context.scene
    scene.objects["Cube"].playgraph.physics.type = "RIGID_BODY"
    with importlib.import_module("{EXTENSION_MODULE}").Game(scene, kernels=kernels) as game:
        game.step(30)
        assert game.objects["Cube"].location.z < -1, game.report
        game.input.use_gamepads()
        assert game.ui.label("Arabic", "\\u0633\\u0644\\u0627\\u0645").rect.width > 30
    compilers = ("numba", "llvmlite") * (kernels == "numba")
    for name in ("rapier3d", "sdl2", "sdl2dll", "bidi", *compilers):
        assert sys.modules[name].__file__.startswith(user), name
    assert not sys.modules["numpy"].__file__.startswith(user)
    assert importlib.import_module("blender_asset_tracer.blendfile").__file__.startswith(user)
    addon_utils._extensions_warnings_get._is_first = True
    assert not addon_utils._extensions_warnings_get()
    bpy.ops.preferences.addon_disable(module="{EXTENSION_MODULE}")
    assert not hasattr(scene, "playgraph")
    bpy.ops.preferences.addon_enable(module="{EXTENSION_MODULE}")
print("It fell on", game.kernels)
"""
# Each zip, with the mark of its machine and, besides the pure ones, the wheels in it.
PURE = {f"{n}-none" for n in ("blender_asset_tracer", "arabic_reshaper", "python_bidi", "six")}
BOTH = {"numba-cp311", "llvmlite-cp311", "numba-cp313", "llvmlite-cp313"}
SDL = {"PySDL2-none", "pysdl2_dll-none"}
PLAIN = {"rapier3d-abi3", *SDL}
ZIPS = {
    "no-physics": ("", set()),
    "linux-x64": ("manylinux.*x86_64", PLAIN),
    "linux-arm64": ("manylinux.*aarch64", PLAIN),
    "macos-arm64": ("macosx.*(arm64|universal2)", PLAIN),
    "macos-x64": ("macosx.*universal2", SDL),
    "windows-x64": ("win_amd64", PLAIN),
    "linux-x64-numba": ("manylinux.*x86_64", PLAIN | BOTH),
    "linux-arm64-numba": ("manylinux.*aarch64", PLAIN | BOTH),
    "macos-arm64-numba": ("macosx.*(arm64|universal2)", PLAIN | BOTH),
    "windows-x64-numba": ("win_amd64", PLAIN | BOTH),
    "macos-x64-numba": ("macosx.*(x86_64|universal2)", {*SDL, "numba-cp311", "llvmlite-cp311"}),
    "windows-arm64-numba": ("win_arm64", {"numba-cp313", "llvmlite-cp313"}),
}
needs_rapier = pytest.mark.skipif(not has_rapier(HERE), reason="Rapier has no wheel for here")


def assert_fell_quietly(result, kernels):
    output = result.stdout + result.stderr
    assert f"It fell on {kernels}" in output, output
    assert not any(word in output.lower() for word in ("warning", "error", "traceback")), output


def assert_valid_and_complete(archive, extension_tool, name):
    subprocess.run([*extension_tool, "validate", archive], env=ENVIRONMENT, check=True)
    platform = name.removesuffix("-numba")
    with zipfile.ZipFile(archive) as contents:
        files = {entry.filename for entry in contents.infolist() if not entry.is_dir()}
        manifest = tomllib.loads(contents.read("blender_manifest.toml").decode())
        wheels = [each.removeprefix("./wheels/") for each in manifest.pop("wheels")]
        fetched = wheels_for(platform, numba=platform != name)
        for wheel in wheels:
            assert contents.read(f"wheels/{wheel}") == fetched[wheel].read_bytes()
            files.remove(f"wheels/{wheel}")
    assert manifest.pop("platforms", None) == ([platform] if platform in PLATFORMS else None)
    assert manifest == MANIFEST
    sources = {path.as_posix() for path in SOURCES}
    sources -= set(filter(BENCHMARKS.fullmatch, sources))
    assert files == sources | {"blender_manifest.toml", "LICENSE", "README.md", "py.typed"}

    (machine, expected), names = ZIPS[name], [each.split("-") for each in wheels]
    assert {f"{parts[0]}-{parts[-2]}" for parts in names} == expected | PURE
    assert all(re.match(rf"{machine}|any\.", parts[-1]) for parts in names)
    if expected >= BOTH:  # Blender 4.2.0 has Python 3.11, and takes whichever sorts last.
        for package in ("numba", "llvmlite"):
            assert "-cp311-" in max(each for each in wheels if each.startswith(package))


def test_pip_installs_every_package_of_the_tree():
    packages = {".".join(("playgraph", *path.parent.parts)) for path in SOURCES}
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == packages


def test_the_manifest_agrees_with_pyproject():
    assert MANIFEST["version"] == PYPROJECT["project"]["version"]
    assert MANIFEST["license"] == [f"SPDX:{PYPROJECT['project']['license']}"]


def test_pip_takes_the_numba_of_every_zip_and_none_newer():
    allowed = Requirement(requirement("numba")).specifier
    minors = {int(each.numba[0].split(".")[1]) for each in PLATFORMS.values()}
    assert all(f"0.{minor}.1" in allowed for minor in minors)
    assert f"0.{max(minors) + 1}.0" not in allowed


@pytest.mark.bpy_module
def test_every_platforms_zip_builds_without_an_executable(tmp_path):
    built = run_build(tmp_path, "--platform", "all", PLAYGRAPH_BLENDER=str(tmp_path / "none"))
    assert len(list(tmp_path.iterdir())) == len(ZIPS), built.stderr
    for name in ZIPS:
        archive = tmp_path / f"playgraph-{MANIFEST['version']}-{name}.zip"
        assert_valid_and_complete(archive, extension_tool_of_module(), name)
        archive.unlink()  # Together they are over 500 MB.


@pytest.mark.bpy_module
def test_numba_for_no_platform_is_one_line_and_no_zip(tmp_path):
    built = run_build(tmp_path, "--platform", "no-physics", "--numba")
    (line,) = built.stderr.splitlines()
    assert built.returncode == 1
    assert line.startswith("Numba has no wheel for no-physics.")
    assert not list(tmp_path.iterdir())


@pytest.mark.bpy_module
def test_a_wheel_that_cannot_be_fetched_is_one_line_and_no_zip(tmp_path):
    offline = {
        "XDG_CACHE_HOME": str(tmp_path),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
    }
    built = run_build(tmp_path, "--platform", "windows-x64", **offline)
    (line,) = built.stderr.splitlines()
    assert built.returncode == 1
    assert line.startswith("pip could not fetch rapier3d==")
    assert not list(tmp_path.glob("*.zip"))


@pytest.mark.bpy_module
@needs_rapier
def test_the_bpy_module_gets_its_wheels_from_the_zip(tmp_path):
    archive = build_extension(tmp_path, "--numba", PLAYGRAPH_BLENDER=str(tmp_path / "none"))
    install = (
        "import bpy; kernels = 'numba'; bpy.ops.extensions.package_install_files("
        f"filepath={str(archive)!r}, repo='user_default', enable_on_install=True)"
    )
    (tmp_path / "user").mkdir()
    environment = ENVIRONMENT | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    command = [sys.executable, "-c", install + FALLS]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert_fell_quietly(ran, "numba")


@needs_rapier
def test_blender_gets_rapier_from_the_zip(installed_blender):
    ran = installed_blender.run("-b", "--python-expr", "import bpy; kernels = 'numpy'" + FALLS)
    assert_fell_quietly(ran, "numpy")


def test_the_zip_builds_with_an_executable(executable, tmp_path):
    assert_valid_and_complete(build_extension(tmp_path), extension_tool_of_executable(), HERE)


def test_the_extension_is_enabled_in_a_window(installed_blender, window, tmp_path):
    blend = tmp_path / "scene.blend"
    save = f"import bpy; bpy.ops.wm.save_as_mainfile(filepath={str(blend)!r})"
    assert installed_blender.run("-b", "--python-expr", save).returncode == 0
    with window(blend) as blender:
        assert blender.evaluate("result = bpy.data.filepath") == str(blend)
        state = f"import addon_utils; result = addon_utils.check({EXTENSION_MODULE!r})"
        assert blender.evaluate(state) == [True, True]
        assert "Traceback" not in blender.output

        # The keyboard and the mouse reach it: select nothing, then the cube.
        blender.key("alt+a")
        blender.wait_until("not bpy.data.objects['Cube'].select_get()")
        blender.click(530, 345)
        blender.wait_until("bpy.data.objects['Cube'].select_get()")
