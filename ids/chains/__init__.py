"""Exact methods for a chain, as plain Python. `walk_back` turns their results into plans."""

from companion.compiling import share_patches
from ids.chains import linear, pruning, shortest_path

__all__ = ["linear", "pruning", "shortest_path"]

share_patches("ids.chains")
