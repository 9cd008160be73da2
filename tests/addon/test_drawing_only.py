"""What a `post_draw` callback may not do, on each version's own `bpy.ops`."""

import bpy
import pytest

from playgraph.addon.overlay.drawing_only import drawing_only
from playgraph.runtime.core.errors import PlaygraphError


def test_a_save_is_refused_only_while_drawing(tmp_path):
    file = tmp_path / "saved.blend"
    with pytest.raises(PlaygraphError, match="save_as_mainfile cannot be used"), drawing_only():
        bpy.ops.wm.save_as_mainfile(filepath=str(file))
    assert not file.exists()
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    assert file.exists()
