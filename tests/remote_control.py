"""Runs in Blender's window: executes the requests that real_blender.Window writes beside it."""

import ctypes
import json
import sys
import traceback
from pathlib import Path

import bpy

FOLDER = Path(__file__).parent
POLL_SECONDS = 0.02

drawn = False
names = {"bpy": bpy, "first_draw_done": lambda: drawn}


def note_draw():
    global drawn
    drawn = True


def answer(source):
    names["result"] = None
    try:
        exec(compile(source, "<test>", "exec"), names)
        return json.dumps({"result": names["result"]})
    except Exception:
        return json.dumps({"traceback": traceback.format_exc()})


def poll():
    for request in FOLDER.glob("*.request"):
        source = request.read_text("utf-8")
        request.unlink()
        draft = request.with_suffix(".draft")
        draft.write_text(answer(source), "utf-8")
        flush_output()
        draft.rename(request.with_suffix(".reply"))
    flush_output()
    return POLL_SECONDS


def flush_output():
    sys.stdout.flush()
    sys.stderr.flush()
    c_library.fflush(None)


c_library = ctypes.CDLL(None)
bpy.types.SpaceView3D.draw_handler_add(note_draw, (), "WINDOW", "POST_PIXEL")
bpy.app.timers.register(poll, persistent=True)
