"""The crowd of a running scene: what each agent is in the graph, besides how it steers."""

from typing import Annotated, Any

import numpy as np

from ...core.navigation.crowd import NOWHERE, Crowd

_Number = Annotated[Any, (0.0, float)]


class Rows(Crowd):
    target_foot: _Number  # How far under its origin the target ends.
    forward: Annotated[Any, (np.zeros(3), float)]  # Its own axis, or 0 if it does not turn.
    turn_speed: _Number
    lift: _Number  # The height of its origin over its feet.
    expected: Annotated[Any, (0j, complex)]  # Where the last tick was to bring it.
    is_body: Annotated[Any, (False, bool)]  # Physics moves it.
    wanted_mesh: Annotated[Any, (NOWHERE, np.int64)]  # The newest of its surface.
    is_placed: Annotated[Any, (False, bool)]  # It has stood on a mesh since it was last put down.
    looked_at: Annotated[Any, (-100, np.int64)]  # The tick in which its place was last sought.
    shown_speed: Annotated[Any, (np.inf, float)]  # What its blend has, or infinity without one.
