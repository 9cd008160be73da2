"""Controllers: the one interface through which anything moves nodes or hears that they changed."""

from ..arrays import Ints
from .node import Nodes

STAGES = ("logic", "animation", "physics", "transforms")


class Controller:
    """The base class of what moves nodes or listens to them. Override the methods that you need.

    One controller serves any number of nodes, as a batch. Every method may change the graph. A
    callback is never handed a node that an earlier callback has destroyed.
    """

    stage = "logic"

    def update(self, dt: float) -> None:
        """Called once a tick, in the controller's `stage`. `dt` is in seconds."""

    def on_transform_updated(self, nodes: Nodes) -> None:
        """Called at the end of a tick, with the nodes whose world matrix was recomputed."""

    def on_scheduled(self, nodes: Nodes) -> None:
        """Called before the next stage, with the nodes that were written to."""

    def on_rescheduled(self, nodes: Nodes) -> None:
        """Called at the end of a tick, with the nodes whose relation needs the next tick too."""

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        """Called as soon as a subtree is copied, with parents before their children."""

    def on_destroyed(self, nodes: Nodes) -> None:
        """Called as soon as a subtree is destroyed. Only `name` and `client` can still be read."""


class Solver(Controller):
    """A controller whose results depend on world matrices, and feed back into them.

    The graph calls these methods. They have underscores because `OrbitCamera` is public.
    """

    stage = "transforms"

    def _begin(self, dt: float) -> bool:
        """Prepare for the transforms stage, and return whether there is anything to advance."""
        return False

    def _end(self) -> None:
        """Keep the last solution as the state that the next tick starts from."""

    def _solve(self) -> Ints | None:
        """Bring the results in line with the graph as it is; return the slots that this changed.

        It is called again until no solver changes anything, so it must not advance any state.
        """
        raise NotImplementedError

    def _depends_on(self, slot: int) -> list[int]:
        """The slots, other than its parent, that the solver reads to place `slot`."""
        return []
