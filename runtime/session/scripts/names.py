"""The names of components and of modules."""

import sys

from ...core.errors import NotFoundError

# Blender, Playgraph and Python import these at any time, so no script may take their place.
RESERVED = sys.stdlib_module_names | {
    "__main__", "addon_utils", "aud", "bge", "bgl", "bl_ext", "bl_math", "bl_operators", "bl_ui",
    "blf", "bmesh", "bpy", "bpy_extras", "bpy_types", "gpu", "gpu_extras", "idprop", "imbuf",
    "llvmlite", "mathutils", "numba", "numpy", "playgraph", "rna_prop_ui",
}  # fmt: skip
# Installed, but written for one game at a time: so each play imports it anew, as it does its own.
NODES_PACKAGE = "uplogic"
NOT_A_COMPONENT = "is not a playgraph.Component or a bge.types.KX_PythonComponent"


def split_name(name: str, what: str = "component", form: str = "module.Class") -> tuple[str, str]:
    """The module and the class of "package.module.Class", or of "package/module.py.Class"."""
    path, _, class_name = name.strip().rpartition(".")
    steps = [step for step in path.replace("\\", "/").split("/") if step not in ("", ".")]
    module = ".".join(steps).removesuffix(".py").removesuffix(".__init__")
    if not (all(module.split(".")) and class_name.isidentifier()) or class_name == "py":
        raise NotFoundError(f'"{name}" does not name a {what}: write it as {form}')
    return module, class_name


def top_of(module: str) -> str:
    return module.partition(".")[0]
