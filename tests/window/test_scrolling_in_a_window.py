"""Play leaves each sidebar scrolled to where it was."""

from driving import PLAY, open_sidebar, panel_pixel, play, screenshot, settle, stop

SIDEBAR = """
def place():
    ui = region("UI")
    return [ui.active_panel_category, round(-ui.view2d.region_to_view(0, ui.height - 1)[1])]

def scroll(pixels):
    with bpy.context.temp_override(window=window(), area=area(), region=region("UI")):
        bpy.ops.view2d.pan(deltay=-pixels)
"""


def place(blender):
    settle(blender)
    return blender.evaluate("result = place()")


def test_the_sidebar_stays_where_it_was(blender):
    blender.evaluate(SIDEBAR)
    open_sidebar(blender)
    blender.evaluate("""
        rig = window().view_layer.objects.active
        rig.playgraph.follow.target = bpy.data.objects["Floor"]
        rig["hp"] = 3
        module("runtime.blend.settings").store_component(rig, "missing.Component")
        module("addon.state.consent").consent.give("skip")
    """)
    for pixels in (300, 5000):  # The second is to the very end.
        settle(blender)
        blender.evaluate(f"scroll({pixels})")
        before = place(blender)
        assert before[1] >= 300
        play(blender)
        assert place(blender) == before
        screenshot(blender, f"scrolled_{pixels}")
        blender.key("F5")
        assert place(blender) == before
        stop(blender)
        assert place(blender) == before

    play(blender)
    for across in (10, 12):
        blender.move(*panel_pixel(blender, across, 300))
        settle(blender)
    blender.xdotool("click", 4)
    chosen = place(blender)
    stop(blender)
    assert place(blender) == chosen != before

    # Play has no active object, and so no Item tab. The short Tool tab takes its place.
    blender.evaluate("""
        for tab in ("Tool", "Item"):
            region("UI").active_panel_category = tab
        with in_3d_view(): bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.7)
    """)
    settle(blender)
    blender.evaluate("scroll(5000)")
    before = place(blender)
    blender.evaluate(PLAY)
    assert place(blender)[1] < before[1]
    stop(blender)
    blender.wait_until(f"place() == {before}")
