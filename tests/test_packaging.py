"""The one tree as a pip package and as a Blender extension."""

import subprocess
import tomllib
import zipfile

import pytest

from blender_programs import ROOT, extension_tool_of_executable, extension_tool_of_module
from real_blender import ENVIRONMENT, EXTENSION_MODULE, build_extension

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
SOURCES = [
    path.relative_to(ROOT)
    for pattern in ("__init__.py", "addon/**/*.py", "runtime/**/*.py")
    for path in ROOT.glob(pattern)
]


def assert_valid_and_complete(archive, extension_tool):
    subprocess.run([*extension_tool, "validate", archive], env=ENVIRONMENT, check=True)
    with zipfile.ZipFile(archive) as contents:
        files = {entry.filename for entry in contents.infolist() if not entry.is_dir()}
    sources = {path.as_posix() for path in SOURCES}
    assert files == sources | {"blender_manifest.toml", "LICENSE", "README.md"}


def test_pip_installs_every_package_of_the_tree():
    packages = {".".join(("playgraph", *path.parent.parts)) for path in SOURCES}
    assert set(PYPROJECT["tool"]["setuptools"]["packages"]) == packages


def test_the_manifest_agrees_with_pyproject():
    assert MANIFEST["version"] == PYPROJECT["project"]["version"]
    assert MANIFEST["license"] == [f"SPDX:{PYPROJECT['project']['license']}"]


@pytest.mark.bpy_module
def test_the_zip_builds_without_an_executable(tmp_path):
    archive = build_extension(tmp_path, PLAYGRAPH_BLENDER=str(tmp_path / "none"))
    assert_valid_and_complete(archive, extension_tool_of_module())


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
