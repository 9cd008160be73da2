"""The settings that both the panel and a game's scripts can change. The later change wins."""

from typing import Any

from ...runtime.session.session import Session


class SharedSettings:
    def __init__(self, session: Session, settings: Any) -> None:
        self._session, self._settings = session, settings
        self._users_scale = session.time_scale = settings.time_scale
        # The panel's is in single precision, so the two are never compared with each other.
        self._scales = session.time_scale, settings.time_scale
        self._requests: dict[str, bool] = {}

    def exchange(self) -> None:
        session, settings = self._session, self._settings
        if session.time_scale != self._scales[0]:
            settings.time_scale = session.time_scale
        elif settings.time_scale != self._scales[1]:
            self._users_scale = session.time_scale = settings.time_scale
        self._scales = session.time_scale, settings.time_scale
        for name, is_shown in session.overlay_requests.items() - self._requests.items():
            setattr(settings, name, is_shown)
        self._requests = dict(session.overlay_requests)

    def undo_time_scale(self) -> None:
        """Go back to the user's time scale: a script's slow motion must not outlast a restart."""
        self._settings.time_scale = self._users_scale
