"""One text, two speeds: an algorithm is plain Python, and compiling is something done to it.

``text`` reads what a function uses, ``twins`` decides how it runs, and ``machine`` and ``cache``
hold all that touches numba, which loads only when something is compiled.
"""

from companion.compiling.patches import share_patches
from companion.compiling.stopwatch import clock
from companion.compiling.text import interpreted, variant
from companion.compiling.twins import compiled, light_kernel

__all__ = ["clock", "compiled", "interpreted", "light_kernel", "share_patches", "variant"]
