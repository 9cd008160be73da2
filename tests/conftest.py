import bpy
import pytest

from playgraph.runtime.errors import PlaygraphError
from playgraph.runtime.kernels import load_kernels


@pytest.fixture(params=["numpy", "numba"])
def kernels(request):
    """Each back end in turn."""
    try:
        return load_kernels(request.param)
    except PlaygraphError as error:
        pytest.skip(str(error))


@pytest.fixture
def scene():
    """The only scene of a new, empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene
