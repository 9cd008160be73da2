"""Consent to run the scripts of the open file."""

import fnmatch
import itertools
import os
import sys

import bpy

ASK_FOR_CONSENT = "Allow the file's scripts if you trust it"
_FLAGS = {"-y": True, "--enable-autoexec": True, "-Y": False, "--disable-autoexec": False}


def blender_trusts_file() -> bool:
    """Whether Blender trusts the open file. It does not expose that, so this follows its rule."""
    own_arguments = itertools.takewhile("--".__ne__, sys.argv if bpy.app.binary_path else ())
    if flags := [_FLAGS[each] for each in own_arguments if each in _FLAGS]:
        return flags[-1]
    preferences = bpy.context.preferences
    if not (preferences and preferences.filepaths.use_scripts_auto_execute):
        return False
    if bpy.app.autoexec_fail:  # Opened with Trusted Source off.
        return False
    folder = os.path.normcase(os.path.join(os.path.dirname(bpy.data.filepath), ""))  # noqa: PTH118, PTH120
    excluded = (each for each in preferences.autoexec_paths if each.path)
    return not any(
        fnmatch.fnmatch(folder, each.path)
        if each.use_glob
        else folder.startswith(os.path.normcase(each.path))
        for each in excluded
    )
