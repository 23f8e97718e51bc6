"""Tying notes to code, and finding that code again."""

from lodemap.memory.anchors.placing import Anchors

__all__ = ["Anchors"]
