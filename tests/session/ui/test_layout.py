"""Where widgets are, what their text becomes, and what they refuse."""

import math
import shutil
from pathlib import Path

import bpy
import blf
import pytest

import playgraph
from playgraph.runtime.game import session_of
from playgraph.runtime.session.ui import layout
from playgraph.runtime.session.ui.draw_list import Text

MONO = Path(bpy.utils.system_resource("DATAFILES", path="fonts"), "DejaVuSansMono.woff2")


def lines(game):
    """What is drawn in a bright colour, and so is no shadow."""
    shapes = session_of(game).canvas.draw_list()
    return [each for each in shapes if isinstance(each, Text) and each.color[0]]


def test_anchors_follow_changes_and_the_window_with_no_step(game):
    bar = game.ui.bar("Bar", size=(200, 40))
    for row, top in ("top", 20), ("", 340), ("bottom", 660):
        for column, left in ("left", 20), ("", 540), ("right", 1060):
            bar.anchor = f"{row}_{column}".strip("_") or "center"
            assert bar.rect == (left, top, 200, 40)
    bar.offset = -10, -30
    assert bar.rect == (1050, 630, 200, 40)
    game.input.size = 640, 480
    assert bar.rect == (525, 435, 100, 20)
    game.ui.theme.design_size = 640, 480
    assert bar.rect == (410, 390, 200, 40)
    bar.size, bar.offset = (math.inf, 10), (0, 0)
    assert bar.rect == (0, 450, 640, 10)


def test_rows_and_columns(game):
    ui = game.ui
    bpy.data.images.new("Heart", 20, 10)
    menu = ui.column("Menu", anchor="center", color="#000000")
    row = ui.row("Row", parent="Menu", spacing=20)
    heart = ui.image("Heart", "Heart", parent=row, size=(40, None))
    bar = ui.bar("Bar", parent=row, size=(300, 40))
    slider, go = ui.slider("Slider", parent=menu), ui.button("Go", parent=menu, size=(100, 50))
    assert [each.rect for each in (menu, heart, bar, slider, go)] == [
        (440, 269, 400, 182), (460, 299, 40, 20), (520, 289, 300, 40), (460, 339, 360, 32),
        (590, 381, 100, 50),
    ]  # fmt: skip
    slider.visible, go.anchor = False, "right"
    assert (menu.rect, go.rect) == ((440, 290, 400, 140), (720, 360, 100, 50))
    row.remove()
    assert [each.name for each in ui] == ["Menu", "Slider", "Go"]
    assert (menu.rect, menu.children, heart.alive) == ((570, 315, 140, 90), (slider, go), False)


def test_text_measures_alike_in_every_blender_and_with_any_preferences(game):
    view, label = bpy.context.preferences.view, game.ui.label("Label")
    assert label.rect == (20, 20, 1, 31)
    before = view.ui_scale, view.text_hinting
    try:
        view.ui_scale, view.text_hinting = 2, "FULL"
        for label.text, width in ("Hello World AV", 165), ("Score: 1234567", 187), ("😀", 30):
            assert label.rect.width == width
    finally:
        view.ui_scale, view.text_hinting = before
    label.text = "日本語 مرحبا"
    assert label.rect.width == 132


def test_text_stays_text(game):
    label = game.ui.label("Label", text := "{0} {x.y} 100%s\r\n\na\0b\ud800\tc")
    assert (label.text, label.rect.height) == (text, 3 * 31)
    assert [each.text for each in lines(game)] == ["{0} {x.y} 100%s", "a□b□    c"]
    label.text, label.size = "one two three " + "語" * 6, (100, None)
    assert [each.text for each in lines(game)] == ["one two", "three", "語語語語", "語語"]
    label.text, label.size = "x" * 1_000_000, None
    assert 1200 < label.rect.width <= 1240
    assert (len(label.text), len(lines(game))) == (1_000_000, 24)
    game.input.size = 1, 1
    assert label.rect.width > 0


def test_arabic_is_joined_and_runs_from_the_right_as_hebrew_does(game):
    label = game.ui.label("Label", text := "سلام 12")
    # From the left: the number, a lone meem, the final lam-alef and an initial seen.
    assert (label.text, lines(game)[0].text) == (text, "12 \ufee1\ufefc\ufeb3")
    label.text = "Hello \u2067אבג\u2069\u2065 world"
    assert lines(game)[0].text == "Hello גבא world"
    label.text, label.size = "אבגד הוזח טיכל", (70, None)
    assert [each.text for each in lines(game)] == ["דגבא", "חזוה", "לכיט"]


def test_unchanged_widgets_are_not_laid_out_again(game, monkeypatch):
    ui, canvas, wrapped = game.ui, session_of(game).canvas, []
    column = ui.column("Column")
    labels = [ui.label(str(n), n, parent=column if n < 10 else None) for n in range(48)]
    bar, _ = ui.bar("Bar", parent=column), ui.button("Pause", anchor="top_right")
    shapes, count = canvas.draw_list(), canvas.layouts
    wrap = layout.wrap
    monkeypatch.setattr(layout, "wrap", lambda *asked: wrapped.append(asked[0]) or wrap(*asked))
    for _ in range(3):
        for number, label in enumerate(labels):
            label.text, label.visible, label.offset = number, True, [0, 0]
        game.input.size, ui.theme.font_size = (1280, 720), 24
        game.step()
        assert canvas.draw_list() is shapes
    bar.value = 0.5
    assert (canvas.draw_list() != shapes, canvas.layouts) == (True, count)
    labels[3].text = "New"
    canvas.draw_list()
    assert (canvas.layouts, wrapped) == (count + 1, ["New"])


def test_fonts_and_images_by_name_packed_and_by_path(project):
    shutil.copy(MONO, project.folder / "mono.woff2")
    font = bpy.data.fonts.load(str(shutil.copy(MONO, gone := project.folder / "gone.woff2")))
    font.name = "Packed"
    font.pack()
    gone.unlink()
    image = bpy.data.images.new("Made", 6, 3)
    image.save(filepath=str(project.folder / "icon.png"))
    blocks, free = set(bpy.data.user_map()), blf.load(str(project.folder / "mono.woff2"))
    blf.unload(str(project.folder / "mono.woff2"))
    with playgraph.Game(bpy.context.scene, kernels="numpy") as game:
        game.input.size = 1280, 720
        label = game.ui.label("Label", "iiii")
        assert label.rect.width == 20
        for game.ui.theme.font in "Packed", "//mono.woff2", "mono.woff2", MONO, font:
            assert label.rect.width == 56
        for number, source in enumerate(("Made", image, "//icon.png", project.folder / "icon.png")):
            assert game.ui.image(str(number), source).rect == (20, 20, 6, 3)
        copy = Path(lines(game)[0].font.path)
        assert set(bpy.data.user_map()) == blocks
    assert (copy.exists(), label.alive, label.text) == (False, False, "iiii")
    assert blf.load(str(project.folder / "mono.woff2")) == free
    blf.unload(str(project.folder / "mono.woff2"))


def test_bad_input_names_itself_and_changes_nothing(game, tmp_path):
    ui, junk = game.ui, tmp_path / "junk.png"
    junk.write_text("No picture")
    score, gone = ui.label("Score", "0"), ui.row("Gone")
    gone.remove()
    bpy.data.images.new("Heart", 1, 1)
    for call, words in [
        (lambda: ui["Scor"], "no widget 'Scor'. Did you mean \"Score\""),
        (lambda: ui.image("New", "Hart"), "no image or file 'Hart'. Did you mean \"Heart\""),
        (lambda: ui.image("New", "a\0\n"), "no image or file"),
        (lambda: ui.image("New", ""), "no image or file"),
        (lambda: ui.image("New", None), "image must be a name"),
        (lambda: ui.image("New", junk), "junk.png"),
        (lambda: ui.label("New", font="Comic"), "no font or file 'Comic'"),
        (lambda: setattr(ui.theme, "font", junk), "junk.png"),
        (lambda: ui.label("Score"), "'Score' already"),
        (lambda: ui.label(3), "needs a name"),
        (lambda: ui.label("New", anchor="middle"), "anchor must be one of top_left"),
        (lambda: ui.label("New", on_click=print), 'label "New" has no on_click'),
        (lambda: ui.label("New", parent=score), "must be a row or a column"),
        (lambda: ui.label("New", parent=gone), '"Gone" was removed'),
        (lambda: ui.button("New", on_click=3), "on_click must be a function"),
        (lambda: ui.bar("New", math.nan), "value must be a finite number"),
        (lambda: ui.slider("New", minimum=2), "minimum must not be above maximum"),
        (lambda: setattr(score, "size", (-1, 2)), '"Score": size'),
        (lambda: setattr(score, "color", (255, 0, 0)), '"Score": color'),
        (lambda: setattr(ui, "focus", "Score"), '"Score" cannot have the focus'),
    ]:
        with pytest.raises(playgraph.PlaygraphError, match=words) as raised:
            call()
        assert "\n" not in str(raised.value)
    assert ([*ui], ui.theme.font, score.size) == ([score], None, (None, None))
    assert bpy.data.images.keys() == ["Heart"]
