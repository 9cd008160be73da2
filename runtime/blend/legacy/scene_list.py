"""The scenes of a .blend that is not open, old or new. Blender lists only those that are local."""

from pathlib import Path

from ...core.paths import in_any_case
from .records import opened


def scenes_in(path: Path) -> list[tuple[Path, str]]:
    """Each scene's file and name. The active one comes first."""
    with opened(path) as records:
        linked = records.libraries.values()
        files = {each.name: Path(in_any_case(str(each))) for each in linked} | {"": path}
        scenes = [each.as_ref() for code in ("SC", "ID") for each in records.all(code)]
        active = [ref for each in records.all("GLOB") if (ref := each.ref("curscene"))]
    refs = dict.fromkeys(each for each in active + scenes if each.code == "SC")
    return [(files[each.library], each.name) for each in refs]
