"""Add > Playgraph Demo, the Scene Graph panel and the Report panel, by key and mouse."""

from driving import NAMES, click, open_sidebar, play, screenshot, settle, stop

# Blender does not tell where a button is. With no other panel, the first is at a known place.
SHOW_ONLY = """
def show_only(name):
    for each in bpy.types.Panel.__subclasses__()[::-1]:
        if each.__name__.startswith("PLAYGRAPH_PT") and each.is_registered:
            bpy.utils.unregister_class(each)
    panel = next(each for each in module("addon")._CLASSES if each.__name__ == name)
    bpy.utils.register_class(panel)

def active():
    return window().view_layer.objects.active

def shown_names():
    with in_3d_view():
        tree, outline = module("addon.panels.tree_operators").shown_tree(bpy.context)
        return [row.entry.name for row in outline.rows(tree) if hasattr(row, "entry")]

def show_active(name):
    window().view_layer.objects.active = bpy.data.objects[name]
    with in_3d_view():
        bpy.ops.playgraph.tree_show_active()
"""
SHOW_ACTIVE, FIRST_ROW, ROW_HEIGHT = (840, 128), 159, 21


def test_the_demo_the_tree_and_the_report(window):
    """One test, since starting Blender takes longer than all of it."""
    with window() as blender:
        blender.evaluate(NAMES + SHOW_ONLY)
        open_sidebar(blender)
        add_the_demo_and_undo_it(blender)
        click_in_the_tree(blender)
        page_through_a_large_tree(blender)
        select_during_play(blender)
        click_in_the_report(blender)
        assert "Traceback" not in blender.output


def add_the_demo_and_undo_it(blender):
    blender.evaluate("with in_3d_view(): bpy.ops.view3d.localview(frame_selected=False)")
    blender.key("shift+a")
    settle(blender)
    blender.xdotool("type", "Playgraph Demo")
    settle(blender)
    blender.key("Return")
    blender.wait_until("window().scene.name == 'Playgraph Demo'")
    assert not blender.evaluate("result = bool(area().spaces[0].local_view)")
    screenshot(blender, "demo")
    blender.move(400, 400)
    blender.key("ctrl+z")
    blender.wait_until("bpy.data.scenes.keys() == ['Scene']")
    assert blender.evaluate("result = bpy.data.objects.keys()") == ["Camera", "Cube", "Light"]
    blender.key("ctrl+shift+z")
    blender.wait_until("window().scene.name == 'Playgraph Demo'")
    play(blender)
    assert blender.evaluate("result = last_play.report") == []
    stop(blender)


def click_in_the_tree(blender):
    blender.evaluate("show_only('PLAYGRAPH_PT_tree')")
    click(blender, 840, 97)  # The panel's header.
    click(blender, 850, FIRST_ROW + 2 * ROW_HEIGHT)
    blender.wait_until("active().name == 'Floor' and active().select_get()")
    blender.key("ctrl+z")
    blender.wait_until("active().name == 'Rig'")

    save(blender)
    click(blender, 797, FIRST_ROW + 3 * ROW_HEIGHT)  # The arrow beside Leader.
    blender.wait_until("'Straggler' in shown_names()")
    click(blender, *SHOW_ACTIVE)
    assert not blender.evaluate("result = bpy.data.is_dirty")
    blender.evaluate("bpy.data.objects['Floor'].hide_set(True); show_active('Lantern')")
    screenshot(blender, "tree")


def page_through_a_large_tree(blender):
    blender.evaluate("""
        def add(name, parent):
            obj = bpy.data.objects.new(name, bpy.data.meshes["Hand"])
            window().scene.collection.objects.link(obj)
            obj.parent = parent
            return obj
        last = None
        for number in range(10):
            last = add(f"Link {number}", last)
        for number in range(40):
            add(f"Leaf {number:02}", last).modifiers.new("Cloth", "CLOTH")  # For a report line.
        window().view_layer.objects.active = bpy.data.objects["Leaf 20"]
    """)
    save(blender)
    click(blender, *SHOW_ACTIVE)
    blender.wait_until("'Leaf 20' in shown_names() and 'Leaf 39' not in shown_names()")
    screenshot(blender, "deep")
    click(blender, 1003, 358)  # The next page.
    blender.wait_until("'Leaf 39' in shown_names()")
    click(blender, 930, 358)  # The page's number, which asks for another.
    screenshot(blender, "page")
    blender.xdotool("type", "1")
    for _ in range(2):
        blender.key("Return")
        settle(blender)
    blender.wait_until("'Leaf 00' in shown_names()")
    assert not blender.evaluate("result = bpy.data.is_dirty")


def select_during_play(blender):
    blender.move(400, 400)
    play(blender)
    blender.evaluate("""
        game = last_play.running.game
        game.add_controller(module("runtime.core.graph").Controller())
        game.spawn("Hand").set_parent(game.objects["Rig"], bone="Upper", slow=4)
        with in_3d_view():
            bpy.ops.playgraph.report_select_in_game(line=0)
            assert last_play.running.view.selected.name == "Leaf 00"
            tree, outline = module("addon.panels.tree_operators").shown_tree(bpy.context)
            bpy.ops.playgraph.tree_collapse()
            key = tree.key(game.objects["Rig"]._slot())
            bpy.ops.playgraph.tree_toggle(key=key)
            bpy.ops.playgraph.tree_select_in_game("EXEC_DEFAULT", True, key=key)
    """)
    assert blender.evaluate("result = last_play.running.view.selected.name") == "Rig"
    screenshot(blender, "live")
    stop(blender)
    assert blender.evaluate("result = active().name, bpy.data.is_dirty") == ["Leaf 20", False]


def click_in_the_report(blender):
    blender.evaluate("show_only('PLAYGRAPH_PT_report')")
    click(blender, 1008, 149)  # The next page.
    click(blender, 900, 180)
    blender.wait_until("active().name == 'Leaf 08' and active().select_get()")
    screenshot(blender, "report")


def save(blender):
    blender.evaluate("bpy.ops.wm.save_as_mainfile(filepath=bpy.app.tempdir + 'saved.blend')")
    blender.wait_until("not bpy.data.is_dirty")
