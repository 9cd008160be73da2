"""The errors that Playgraph raises. Each message is one line that names the thing and the cause."""


class PlaygraphError(Exception):
    """Base of every error that Playgraph raises on purpose."""

    def __str__(self) -> str:
        # A user's name may hold a line break. And KeyError would put the whole message in quotes.
        return str(self.args[0]).replace("\n", "\\n").replace("\r", "\\r") if self.args else ""


class InvalidValueError(PlaygraphError, ValueError):
    """An argument, or a value in the scene, that cannot be played: a NaN, a cycle, an empty ray."""


class NotFiniteError(InvalidValueError):
    """A number is NaN or infinite."""


class NotFoundError(PlaygraphError, KeyError):
    """A name that nothing in the game or the file has."""


class DestroyedError(PlaygraphError, ReferenceError):
    """Use of a destroyed object, or of a closed game."""


class ScriptError(PlaygraphError):
    """An exception in a game's script, which is its `__cause__`."""


class LoadError(PlaygraphError):
    """A .blend that is missing, damaged or too new."""


class ScriptsRefusedError(LoadError):
    """A .blend holds code, and the caller has not said whether to run or skip it."""


class InternalError(PlaygraphError):
    """An exception in Playgraph's own code while it loaded a file, which is its `__cause__`."""


class DisagreementError(PlaygraphError):
    """In a benchmark, Playgraph and a peer gave different answers."""


class DivergenceError(PlaygraphError):
    """A replay has come out unlike its recording, first in `tick`."""

    def __init__(self, message: str, tick: int = 0) -> None:
        super().__init__(message)
        self.tick = tick
