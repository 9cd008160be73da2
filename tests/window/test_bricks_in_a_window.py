"""The Logic Bricks editor, by key and mouse."""

from driving import NAMES, click, screenshot, settle

SET_UP = """
area().ui_type = "PlaygraphLogicTree"

def tree():
    return bpy.data.objects["Cube"].playgraph.logic
"""
NEW, UNLINK, KEY = (530, 42), (583, 42), (300, 250)


def test_bricks_are_made_by_key_and_mouse(window):
    with window() as blender:
        blender.evaluate(NAMES + SET_UP)
        click(blender, *NEW)
        blender.wait_until("tree() and tree().name == 'Cube Logic'")
        add(blender, "Keyboard", 200, 200)
        click(blender, *KEY)
        blender.key("Up")
        blender.wait_until("tree().nodes[0].field_key == 'UP_ARROW'")
        add(blender, "Visibility", 600, 200)
        blender.evaluate("""
            nodes = tree().nodes
            tree().links.new(nodes["Keyboard"].outputs[0], nodes["Visibility"].inputs[0])
        """)
        blender.wait_until("not tree().links[0].is_valid")
        screenshot(blender, "wrong link")
        click(blender, *UNLINK)
        blender.wait_until("tree() is None")
        assert "Traceback" not in blender.output


def add(blender, name, x, y):
    click(blender, x, y)
    blender.key("shift+a")
    settle(blender)
    blender.xdotool("type", name)
    for _ in ("choose", "place"):
        settle(blender)
        blender.key("Return")
    settle(blender)
    blender.wait_until(f"{name!r} in tree().nodes")
