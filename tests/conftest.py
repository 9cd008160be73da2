"""Shared fixtures. pytest-blender also loads this outside Blender, so bpy is imported late."""

import atexit
import contextlib
import os
import shutil
import sys

import pytest

from blender_programs import MissingProgramError, blender_executable, executable_version
from project import Project
from real_blender import InstalledBlender, build_extension, open_window

with contextlib.suppress(ImportError):
    import bpy  # noqa: F401  (as a module, it is what brings mathutils to the test files)


class RootIsPlainFolder:
    """Or pytest would import the root's __init__.py again, under the name of the checkout."""

    def pytest_collect_directory(self, path, parent):
        if path == parent.config.rootpath:
            return pytest.Dir.from_parent(parent, path=path)
        return None


def pytest_configure(config):
    config.pluginmanager.register(RootIsPlainFolder())


def pytest_sessionstart(session):
    """With Hypothesis loaded, the bpy 4.2 module crashes as Python ends, whatever the tests did.

    So that last part is left out. Other tests see in subprocesses that Playgraph exits cleanly.
    """

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(session.exitstatus)

    module = sys.modules.get("bpy")
    if module and not module.app.binary_path and module.app.version < (5, 0):
        atexit.register(leave)


@pytest.hookimpl(tryfirst=True)  # Before -m selects by marker.
def pytest_collection_modifyitems(items):
    import bpy

    for item in items:
        if "executable" in item.fixturenames:
            item.add_marker("executable")
            if "scene" in item.fixturenames:
                item.add_marker("shares_files")
        if bpy.app.binary_path and item.get_closest_marker("bpy_module"):
            item.add_marker(pytest.mark.skip(reason="Blender's own Python has no bpy module"))


def skip_unless_required(reason):
    if os.environ.get("PLAYGRAPH_REQUIRE_BLENDER") == "1":
        pytest.fail(f"PLAYGRAPH_REQUIRE_BLENDER forbids this skip: {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(params=["numpy", "numba"])
def kernels(request):
    """Each back end in turn."""
    from playgraph.runtime.core.errors import PlaygraphError
    from playgraph.runtime.core.kernels import load_kernels

    try:
        return load_kernels(request.param)
    except PlaygraphError as error:
        skip_unless_required(str(error))


@pytest.fixture(scope="module", autouse=True)
def _new_window_manager():
    """After a file is opened without its UI, even factory startup keeps the window manager.

    With no event loop its notifiers pile up, and each removal of a data-block searches them all.
    """
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, load_ui=True)


@pytest.fixture
def scene():
    """The only scene of a new, empty file."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def lone_ik(monkeypatch):
    """Has NumPy solve the IK of even a single placed rig, which is otherwise left to Blender."""
    monkeypatch.setattr("playgraph.runtime.scene.systems.poses.FEWEST_FOR_NUMPY_IK", 0)


@pytest.fixture
def project(scene, tmp_path):
    """That file, saved in a folder whose name has a space and an accent."""
    project = Project(tmp_path / "mon jeu é")
    project.save()
    return project


@pytest.fixture(scope="session")
def executable():
    """The path of a real Blender."""
    try:
        return blender_executable()
    except MissingProgramError as error:
        reason = str(error)
    return skip_unless_required(reason)


@pytest.fixture(autouse=True)
def _executable_opens_our_files(request):
    if request.node.get_closest_marker("shares_files"):
        import bpy

        request.getfixturevalue("executable")
        if bpy.app.version >= (5, 0) and executable_version() < (4, 5):
            skip_unless_required("Files that bpy 5 saves need Blender 4.5 or later")


@pytest.fixture(scope="session")
def installed_blender(executable, tmp_path_factory):
    """A real Blender with preferences of its own, in which the built extension is enabled."""
    blender = InstalledBlender(executable, tmp_path_factory.mktemp("blender_user"))
    blender.install(build_extension(tmp_path_factory.mktemp("dist")))
    return blender


@pytest.fixture(scope="session")
def blender_with_numba(executable, tmp_path_factory):
    """Another, with the zip that includes Numba."""
    blender = InstalledBlender(executable, tmp_path_factory.mktemp("blender_user"))
    blender.install(build_extension(tmp_path_factory.mktemp("dist"), "--numba"))
    return blender


@pytest.fixture(scope="session")
def window(installed_blender):
    """`with window(blend) as blender:` shows that file in a real Blender on a virtual screen."""
    for program in ("Xvfb", "xdotool"):
        if shutil.which(program) is None:
            skip_unless_required(f"{program} is not installed")
    return lambda blend=None, blender=installed_blender: open_window(blender, blend)
