"""The scenes of a .blend that is not open, old or new. Blender lists only those that are local."""

from pathlib import Path

from .records import opened
from .repair import library_path


def scenes_in(path: Path) -> list[tuple[Path, str]]:
    """Each scene's file and name. The active one comes first."""
    with opened(path) as records:
        linked = {library_path(path, each) for each in records.all("LI")}
        files = {each.name: each for each in linked} | {"": path}
        scenes = [each.as_ref() for code in ("SC", "ID") for each in records.all(code)]
        active = [ref for each in records.all("GLOB") if (ref := each.ref("curscene"))]
    refs = dict.fromkeys(each for each in active + scenes if each.code == "SC")
    return [(files[each.library], each.name) for each in refs]
