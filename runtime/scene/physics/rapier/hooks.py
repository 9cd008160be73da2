"""The call that Rapier makes into Python, for the contacts of the colliders that ask for it."""

from typing import Any

from .rolling import Rolling
from .seams import SeamHook


class Hooks:
    def __init__(self, rolling: Rolling, seams: SeamHook) -> None:
        self._rolling, self._seams = rolling, seams

    def modify_solver_contacts(self, contact: Any) -> None:
        if contact.num_solver_contacts():
            self._rolling.correct(contact)
            if self._seams.flush_sides:
                self._seams.correct(contact)
