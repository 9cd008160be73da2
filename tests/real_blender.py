"""A real Blender with the extension installed, run as a command or driven in a window."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from blender_programs import ROOT

EXTENSION_MODULE = "bl_ext.user_default.playgraph"
WIDTH, HEIGHT = 1280, 720
# Seconds. Only a hang should reach it: software drawing on a busy machine is slow.
PATIENCE = 180
# For any other Blender. It would inherit the OCIO that importing bpy sets, and can crash on that.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("BLENDER_", "OCIO", "PYTHON"))
}


def run_build(folder, *arguments, **variables):
    command = [sys.executable, ROOT / "tools" / "build-extension", folder, *arguments]
    environment = ENVIRONMENT | variables
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )


def build_extension(folder, *arguments, **variables):
    """The zip that tools/build-extension makes in that empty folder."""
    built = run_build(folder, *arguments, **variables)
    assert built.returncode == 0, built.stderr
    (archive,) = folder.glob("*.zip")
    return archive


class InstalledBlender:
    """Keeps its preferences and extensions in `folder`, which --factory-startup would ignore."""

    def __init__(self, executable, folder):
        self.executable = executable
        self.folder = folder
        self.environment = ENVIRONMENT | {"BLENDER_USER_RESOURCES": str(folder)}

    def install(self, archive):
        hide_splash = (
            "import bpy; bpy.context.preferences.view.show_splash = False;"
            "bpy.context.preferences.system.viewport_aa = 'OFF';"  # Software drawing is slow.
            "bpy.context.preferences.system.use_overlay_smooth_wire = False;"
            "bpy.ops.wm.save_userpref()"
        )
        # Blender exits with 0 even when an extension fails to register.
        check = f"import bpy; assert {EXTENSION_MODULE!r} in bpy.context.preferences.addons"
        output = ""
        for arguments in (
            ["--command", "extension", "install-file", "-r", "user_default", "-e", archive],
            ["-b", "--python-exit-code", "1", "--python-expr", f"{check}; {hide_splash}"],
        ):
            result = self.run(*arguments)
            output += result.stdout + result.stderr
            assert result.returncode == 0, f"The extension did not install:\n{output}"

    def run(self, *arguments, timeout=PATIENCE):
        """Runs Blender to its end, and returns the CompletedProcess with its output as text."""
        return subprocess.run(
            [self.executable, *map(str, arguments)],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )


class Window:
    """Blender fills the screen. Positions are pixels from its top left; Blender counts y upwards.

    Input arrives in its own time, so follow it with `wait_until`.
    """

    size = (WIDTH, HEIGHT)

    def __init__(self, process, folder, environment):
        self._process = process
        self._folder = folder
        self._environment = environment
        self._requests = itertools.count()

    @property
    def output(self):
        """Blender's stdout and stderr so far."""
        return (self._folder / "output").read_text("utf-8", errors="replace")

    def key(self, name):
        """Presses and releases a key, named as xdotool names it: "p", "Escape", "ctrl+s"."""
        self.xdotool("key", name)

    def move(self, x, y):
        self.xdotool("mousemove", round(x), round(y))

    def click(self, x, y, button=1):
        self.move(x, y)
        self.xdotool("click", button)

    def xdotool(self, *arguments):
        self._run("xdotool", *arguments)

    def screenshot(self, path):
        """Needs ImageMagick."""
        self._run("import", "-window", "root", path)

    def evaluate(self, source, timeout=PATIENCE):
        """Runs `source` on Blender's main thread, and returns its `result` by way of JSON.

        `bpy` is imported, and other names last from call to call.
        """
        request = self._folder / f"{next(self._requests)}.request"
        draft = request.with_suffix(".draft")
        draft.write_text(textwrap.dedent(source), "utf-8")
        draft.rename(request)
        reply = request.with_suffix(".reply")
        self._wait(reply.exists, timeout, f"an answer to {source!r}")
        answer = json.loads(reply.read_text("utf-8"))
        if "traceback" in answer:
            raise AssertionError(f"In Blender:\n{answer['traceback']}")
        return answer["result"]

    def wait_until(self, expression, timeout=60):
        self._wait(lambda: self.evaluate(f"result = bool({expression})"), timeout, expression)

    def quit(self, file):
        """Quits as a script would, and copies the session that Blender saves to `file`."""
        self.evaluate("bpy.app.timers.register(lambda: bpy.ops.wm.quit_blender() and None)")
        assert self._process.wait(PATIENCE) == 0, self.output
        file.write_bytes((self._folder / "quit.blend").read_bytes())
        return file

    def _wait(self, condition, timeout, awaited):
        deadline = time.monotonic() + timeout
        while not condition():
            if (code := self._process.poll()) is not None:
                raise AssertionError(f"Blender exited with {code} before {awaited}:\n{self.output}")
            if time.monotonic() > deadline:
                raise AssertionError(f"Waited {timeout} s for {awaited}:\n{self.output}")
            time.sleep(0.02)

    def _run(self, *command):
        subprocess.run(list(map(str, command)), env=self._environment, check=True, timeout=PATIENCE)


@contextlib.contextmanager
def open_window(blender, blend=None):
    """Gives a Window once the 3D view has been drawn, with the pointer in its middle."""
    with tempfile.TemporaryDirectory() as name, _virtual_screen() as display:
        folder = Path(name)
        # TMPDIR keeps autosaves apart; an empty WAYLAND_DISPLAY keeps Blender off a real desktop.
        environment = blender.environment | {
            "DISPLAY": display,
            "WAYLAND_DISPLAY": "",
            "TMPDIR": name,
        }
        remote = folder / "remote_control.py"
        remote.write_bytes(Path(__file__).with_name(remote.name).read_bytes())
        command = [blender.executable, "-noaudio", "-p", "0", "0", str(WIDTH), str(HEIGHT)]
        command += [*([blend] if blend else []), "--python", remote]
        with (
            (folder / "output").open("wb") as output,
            _running(command, env=environment, stdout=output, stderr=output) as process,
        ):
            window = Window(process, folder, environment)
            window.wait_until("first_draw_done()", PATIENCE)
            # Blender ignores keys until it has seen the pointer move within the window.
            for offset in (10, 0):
                window.move(WIDTH / 2 + offset, HEIGHT / 2)
                window.evaluate("")
            try:
                yield window
            finally:
                print(window.output)  # pytest shows it if the test fails.


@contextlib.contextmanager
def _virtual_screen():
    """Gives the DISPLAY of a new Xvfb, which picks a free number and prints it when ready."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    command += ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with _running(command, stdout=subprocess.PIPE, text=True) as server:
        number = server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"


@contextlib.contextmanager
def _running(command, **options):
    """A process in a group of its own, so that ending a wrapper script ends its children too."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options) as process:
        try:
            yield process
        finally:
            for request in (signal.SIGTERM, signal.SIGKILL):
                if process.poll() is None:
                    os.killpg(process.pid, request)
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(10)
