"""A HUD whose script assigns the same texts in every tick, beside one whose texts all change."""

from collections.abc import Iterator

from ....game import Game, session_of
from ..rows import Row, under
from ..run import Run, beside
from ..scenes import new_file
from ..timing import Timed

_COUNT = 50
_PEER = "the same HUD, changing"
_METHOD = (
    "Labels and buttons in columns of five. A frame assigns the text of each, and makes the draw "
    "list. Ours: the text that it had. The peer: a new number in each."
)


def measure(run: Run) -> Iterator[Row]:
    for count in _COUNT, 10 * _COUNT:
        with run.games(new_file()) as games:
            name, game = next(iter(games.items()))
            times = _times(run, game, count)
        title, case = f"A HUD of {_COUNT} unchanged widgets", "ten times as many" * (count > _COUNT)
        yield beside(Row(title, _METHOD, name, case, times["same"], target=under(20)), _PEER, times)


def _times(run: Run, game: Game, count: int) -> dict[str, float]:
    canvas, ui, widgets, score = session_of(game).canvas, game.ui, [], 0
    for number in range(count):
        if number % 5 == 0:
            column = ui.column(f"Column {number}", offset=(number * 24 % 1200, number // 50 * 60))
        widgets.append((ui.label if number % 5 else ui.button)(str(number), parent=column))

    def frame(points: int) -> None:
        nonlocal score
        score += points
        text = f"Score: {score}"
        for widget in widgets:
            widget.text = text
        canvas.update()
        canvas.draw_list()

    return run.medians({"same": Timed(lambda: frame(0)), _PEER: Timed(lambda: frame(1))})
