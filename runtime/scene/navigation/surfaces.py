"""The walkable surface for one size of agent, kept in line with the scene's solids."""

import numpy as np

from ...core.kernels import Kernels
from ...core.navigation.ends import Ground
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
        self.ground: Ground | None = None
        self._tiles: Tiles | None = None
        self._built: dict[int, Solid] = {}  # What the tiles are made of, by id.
        self._serial = -1
        self.agents = 0  # That walk on it.
        self._work: Steps[Ground] | None = None

    def current(self) -> Ground:
        """The mesh of the solids as they are, whatever that takes."""
        self._serial = self._serial if self.ground else -1
        while self._has_work():
            assert self._work
            work, self._work = self._work, None
            self.ground = finished(work)
        assert self.ground
        return self.ground

    def advance(self, allowance: float) -> bool:
        """Do that many microseconds of work, if there is any. The old mesh serves meanwhile."""
        if not self._has_work():
            return False
        assert self._work
        work, self._work = self._work, None
        try:
            while allowance > 0:
                allowance -= next(work)
            self._work = work
        except StopIteration as stop:
            self.ground = stop.value
        return True

    @property
    def mesh(self) -> NavMesh | None:
        return self.ground.mesh if self.ground else None

    @property
    def is_current(self) -> bool:
        return not self._work and self._serial == self._solids.serial

    def _has_work(self) -> bool:
        if not self._work and self._serial != self._solids.serial:
            self._serial, self._work = self._solids.serial, self._remade()
        return self._work is not None

    def _remade(self) -> Steps[Ground]:
        solids, before = self._solids, self._built
        marked = solids.marked() if self._takes_marked else []
        resting = solids.at_rest(with_fixtures=not marked, with_movables=self._takes_marked)
        yield (cost := 20 + len(resting) / 4)
        self._built = now = {id(each): each for each in (*marked, *resting.values())}
        yield cost
        if self.ground and now.keys() == before.keys():
            return self.ground
        mesh = yield from self._mesh(marked, before)
        return Ground(mesh, self.size, list(now.values()))

    def _mesh(self, marked: list[Solid], before: dict[int, Solid]) -> Steps[NavMesh]:
        now = self._built
        if marked and len(marked) == len(now):
            corners = np.concatenate([each.corners for each in marked])
            if not is_mostly_flush(corners):
                self._tiles = None
                return (yield from stitch(corners, self.size.step, self._kernels))
        if not self._tiles or self._tiles.is_marked != bool(marked):
            self._tiles, before = Tiles(self.size, bool(marked), triangulate, self._kernels), {}
        changed = [(now.get(key) or before[key]).box for key in now.keys() ^ before.keys()]
        yield 20 + len(now) / 4
        return (yield from self._tiles.build(list(now.values()), sorted(changed)))
