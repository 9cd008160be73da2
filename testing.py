"""The pytest plugin, which gives the `play` fixture.

pytest loads it wherever Playgraph is installed, so Blender is imported only by a test that plays.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .runtime.apps.testing.game import GameUnderTest
    from .runtime.apps.testing.plays import Plays

__all__ = ["play"]

_PLAYS: pytest.StashKey[Plays] = pytest.StashKey()


@pytest.fixture
def play(request: pytest.FixtureRequest) -> Iterator[Callable[..., GameUnderTest]]:
    """`play("level.blend", scripts="run")` is `playgraph.load`, and its game has `step_until`.

    The file is looked for beside the test, then in pytest's rootdir. A failure shows the game's
    tick and state, and the game is closed after the test. It never reads or writes the player's
    saved game: `save=` gives it one, and `game.saved` is what it has saved.
    """
    from .runtime.apps.testing.plays import Plays

    plays = request.node.stash[_PLAYS] = Plays([request.path.parent, request.config.rootpath])
    yield plays.play
    plays.close()


@pytest.hookimpl(hookwrapper=True)  # The newer `wrapper` would stop every run of an older pytest.
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if (plays := item.stash.get(_PLAYS, None)) is None:
        return
    for title, text in plays.states() if report.failed else ():
        if hasattr(report.longrepr, "addsection"):  # Shown whatever --show-capture says.
            report.longrepr.addsection(title, text)
        else:
            report.sections.append((title, text))
    if report.when == "teardown":
        del item.stash[_PLAYS]
