"""The walkable surface for one size of agent, kept in line with the scene's solids."""

import numpy as np

from ...core.arrays import Ints
from ...core.kernels import Kernels
from ...core.navigation.mesh import NavMesh
from ...core.navigation.size import AgentSize
from ...core.navigation.steps import Steps, finished
from ...core.navigation.stitching import stitch
from ...core.navigation.tiles import Solid, Tiles, is_mostly_flush
from .delaunay import triangulate
from .solids import Solids


class Surface:
    def __init__(
        self, size: AgentSize, solids: Solids, kernels: Kernels, takes_marked: bool
    ) -> None:
        self.size, self._solids, self._kernels = size, solids, kernels
        self._takes_marked = takes_marked
        self.mesh: NavMesh | None = None
        self.lacking: Ints = np.empty(0, np.intp)  # The slots of solids that it is yet to have.
        self._tiles: Tiles | None = None
        self._built: dict[int, Solid] = {}  # What the tiles are made of, by id.
        self._serial = -1
        self.agents = 0  # That walk on it.
        self._work: Steps[NavMesh] | None = None

    def current(self) -> NavMesh:
        """The mesh of the solids as they are, whatever that takes."""
        self._serial = self._serial if self.mesh else -1
        while self._work or self._begin():
            assert self._work
            work, self._work = self._work, None
            self.mesh = finished(work)
        assert self.mesh
        return self.mesh

    def advance(self, allowance: float) -> bool:
        """Do that many microseconds of work, if there is any. The old mesh serves meanwhile."""
        if not (self._work or self._begin()):
            return False
        assert self._work
        try:
            spent = 0.0
            while spent < allowance:
                spent += next(self._work)
        except StopIteration as stop:
            self.mesh, self._work = stop.value, None
        return True

    def settle(self) -> None:
        """Note that all its agents are on its newest mesh."""
        if len(self.lacking) and not self._work and self._serial == self._solids.serial:
            self.lacking = self.lacking[:0]

    def _begin(self) -> bool:
        solids = self._solids
        if self._serial == solids.serial:
            return False
        marked = solids.marked() if self._takes_marked else []
        self._serial = solids.serial  # So that what is refused is not tried in every tick.
        resting = solids.at_rest(with_fixtures=not marked, with_movables=self._takes_marked)
        before = self._built
        self._built = now = {id(each): each for each in (*marked, *resting.values())}
        if self.mesh and now.keys() == before.keys():
            return False
        if self.mesh and self.agents:
            added = [slot for slot, each in resting.items() if id(each) not in before]
            self.lacking = np.union1d(self.lacking, np.array(added, np.intp))
        corners = (
            np.concatenate([each.corners for each in marked]) if marked and not resting else None
        )
        if corners is not None and not is_mostly_flush(corners):
            self._tiles, self._work = None, stitch(corners, self.size.step, self._kernels)
            return True
        if not self._tiles or self._tiles.is_marked != bool(marked):
            self._tiles, before = Tiles(self.size, bool(marked), triangulate, self._kernels), {}
        changed = [
            each.box for key, each in (before | now).items() if (key in now) != (key in before)
        ]
        self._work = self._tiles.build(list(now.values()), changed)
        return True
