"""The Components and Game Properties panels, by key and mouse."""

from driving import NAMES, click, open_sidebar, screenshot, settle

SET_UP = '''
for each in module("addon")._CLASSES[::-1]:  # So that the buttons are at known places.
    if each.__name__.startswith("PLAYGRAPH_PT") and ".addon.logic_panels." not in each.__module__:
        bpy.utils.unregister_class(each)
bpy.data.texts.new("player.py").from_string("""import bge, bpy
class Player(bge.types.KX_PythonComponent):
    args = {
        "Active": True, "Speed": 0.1, "Mode": {"Walk", "Run"}, "Target": bpy.types.Object,
        "Way": Vector((0, 1)), "Tint": Color((1, 0.5, 0)), "Key": bge.events.WKEY,
    }
""")
bpy.data.texts.new("broken.py").from_string("\\n" * 80 + "class Broken(:")
bpy.ops.ed.undo_push()

def stored():
    return module("runtime.blend.settings").read_object(bpy.data.objects["Cube"])

def editor():
    return bpy.context.window_manager.windows[-1].screen.areas[0].spaces.active
'''


def test_components_and_game_properties(window):
    """One test, since starting Blender takes longer than all of it."""
    with window() as blender:
        blender.evaluate(NAMES + SET_UP)
        open_sidebar(blender)
        add_by_search_and_edit(blender)
        edit_game_properties(blender)
        reorder_and_show_a_syntax_error(blender)
        assert "Traceback" not in blender.output


def add_by_search_and_edit(blender):
    click(blender, 850, 127)
    enter(blender, "Player")
    blender.wait_until("stored().components == (('player.Player', {}),)")
    click(blender, 930, 234)  # Mode, and then the second in its menu.
    screenshot(blender, "choices")
    blender.key("2")
    blender.wait_until("stored().components[0].args == {'Mode': 'Walk'}")
    click(blender, 930, 257)
    enter(blender, "Light")
    blender.wait_until("stored().components[0].args.get('Target') == bpy.data.objects['Light']")
    click(blender, 1003, 234)  # The arrow that resets Mode.
    blender.wait_until("list(stored().components[0].args) == ['Target']")
    blender.key("ctrl+z")
    blender.wait_until("list(stored().components[0].args) == ['Mode', 'Target']")
    screenshot(blender, "components")
    click(blender, 797, 159)  # Folds it.


def edit_game_properties(blender):
    click(blender, 900, 229)
    blender.key("t")
    blender.wait_until("stored().timers == ('timer',)")
    click(blender, 840, 255)
    screenshot(blender, "rename")
    enter(blender, "age")
    blender.key("Return")
    blender.wait_until("stored().timers == ('age',)")


def reorder_and_show_a_syntax_error(blender):
    blender.evaluate("with in_3d_view(): bpy.ops.playgraph.add_component(name='broken.Broken')")
    click(blender, 982, 159)
    screenshot(blender, "component menu")
    blender.key("d")
    blender.wait_until("stored().components[0].name == 'broken.Broken'")
    screenshot(blender, "syntax error")
    click(blender, 962, 159)
    blender.wait_until("editor().type == 'TEXT_EDITOR' and editor().text.current_line_index == 80")
    screenshot(blender, "text editor")
    blender.evaluate("bpy.ops.playgraph.show_script(file='player.py', line=2, is_text=True)")
    shown = "result = len(bpy.context.window_manager.windows), editor().text.name"
    assert blender.evaluate(shown) == [2, "player.py"]


def enter(blender, text):
    blender.xdotool("type", text)
    settle(blender)
    blender.key("Return")
    settle(blender)
