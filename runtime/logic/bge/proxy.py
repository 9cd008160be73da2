"""What every part of a game object can count on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...scene.objects import GameObject

if TYPE_CHECKING:
    from .scene import KX_Scene


class ObjectProxy:
    __slots__ = ("__weakref__", "_obj", "_scene")

    _obj: GameObject
    _scene: KX_Scene
