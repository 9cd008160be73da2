"""The one tree as a pip package and as a Blender extension."""

import subprocess
import sys
import tomllib
import zipfile

import pytest

from blender_programs import ROOT, extension_tool_of_executable, extension_tool_of_module
from real_blender import ENVIRONMENT, EXTENSION_MODULE, PATIENCE, build_extension, run_build
from wheels import PLATFORMS, this_platform, wheels_for

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
SOURCES = [
    path.relative_to(ROOT)
    for pattern in ("__init__.py", "addon/**/*.py", "runtime/**/*.py")
    for path in ROOT.glob(pattern)
]
HERE = this_platform() if this_platform() in PLATFORMS else None
# A body falls, on the extension's own Rapier, before and after it is disabled and enabled.
FALLS = f"""
import addon_utils, importlib, sys
user = bpy.utils.resource_path("USER")
sys.path.sort(key=lambda folder: not folder.startswith(user))  # Pip has given this Python one too.
for _ in range(2):
    scene = bpy.context.scene
    scene.objects["Cube"].playgraph.physics.type = "RIGID_BODY"
    with importlib.import_module("{EXTENSION_MODULE}").Game(scene, kernels="numpy") as game:
        game.step(30)
        assert game.objects["Cube"].location.z < -1, game.report
    assert sys.modules["rapier3d"].__file__.startswith(user)
    assert importlib.import_module("blender_asset_tracer.blendfile").__file__.startswith(user)
    addon_utils._extensions_warnings_get._is_first = True
    assert not addon_utils._extensions_warnings_get()
    bpy.ops.preferences.addon_disable(module="{EXTENSION_MODULE}")
    bpy.ops.preferences.addon_enable(module="{EXTENSION_MODULE}")
print("It fell")
"""


def assert_fell_quietly(result):
    output = result.stdout + result.stderr
    assert "It fell" in output, output
    assert not any(word in output.lower() for word in ("warning", "error", "traceback")), output


def assert_valid_and_complete(archive, extension_tool, platform=HERE):
    subprocess.run([*extension_tool, "validate", archive], env=ENVIRONMENT, check=True)
    with zipfile.ZipFile(archive) as contents:
        files = {entry.filename for entry in contents.infolist() if not entry.is_dir()}
        manifest = tomllib.loads(contents.read("blender_manifest.toml").decode())
        wheels = [each.removeprefix("./") for each in manifest.pop("wheels")]
        assert manifest.pop("platforms", None) == ([platform] if platform else None)
        assert not platform or PLATFORMS[platform] in wheels[0]
        assert wheels[-1].startswith("wheels/blender_asset_tracer-1.")
        for wheel, fetched in zip(wheels, wheels_for(platform), strict=True):
            assert contents.read(wheel) == fetched.read_bytes()
            files.remove(wheel)
    assert manifest == MANIFEST
    sources = {path.as_posix() for path in SOURCES}
    assert files == sources | {"blender_manifest.toml", "LICENSE", "README.md"}


def test_pip_installs_every_package_of_the_tree():
    packages = {".".join(("playgraph", *path.parent.parts)) for path in SOURCES}
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == packages


def test_the_manifest_agrees_with_pyproject():
    assert MANIFEST["version"] == PYPROJECT["project"]["version"]
    assert MANIFEST["license"] == [f"SPDX:{PYPROJECT['project']['license']}"]


@pytest.mark.bpy_module
def test_every_platforms_zip_builds_without_an_executable(tmp_path):
    built = run_build(tmp_path, "--platform", "all", PLAYGRAPH_BLENDER=str(tmp_path / "none"))
    assert len(list(tmp_path.iterdir())) == len(PLATFORMS) + 1, built.stderr
    for platform in (*PLATFORMS, None):
        (archive,) = tmp_path.glob(f"*-{platform or 'no-physics'}.zip")
        assert_valid_and_complete(archive, extension_tool_of_module(), platform)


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
@pytest.mark.skipif(not HERE, reason="Rapier has no wheel for this platform")
def test_the_bpy_module_gets_rapier_from_the_zip(tmp_path):
    archive = build_extension(tmp_path, PLAYGRAPH_BLENDER=str(tmp_path / "none"))
    install = (
        "import bpy; bpy.ops.extensions.package_install_files("
        f"filepath={str(archive)!r}, repo='user_default', enable_on_install=True)"
    )
    (tmp_path / "user").mkdir()
    environment = ENVIRONMENT | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    command = [sys.executable, "-c", install + FALLS]
    assert_fell_quietly(
        subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    )


@pytest.mark.skipif(not HERE, reason="Rapier has no wheel for this platform")
def test_blender_gets_rapier_from_the_zip(installed_blender):
    assert_fell_quietly(installed_blender.run("-b", "--python-expr", "import bpy" + FALLS))


def test_the_zip_builds_with_an_executable(executable, tmp_path):
    assert_valid_and_complete(build_extension(tmp_path), extension_tool_of_executable())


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
