"""Settings of Python's and the C library's memory management, for processes that are Whiteout's own."""

import atexit
import ctypes
import gc
import platform
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's
HAS_GLIBC = sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
KEPT_BYTES = 128 << 20


def collect_seldom() -> None:
    """Runs the garbage collector seldom, and not at exit. A page makes some 50,000 small tuples and few cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def keep_freed_memory() -> None:
    """Has the C library reuse freed memory.

    By default each page-sized array is new memory from the kernel, and faulting it in costs a sixth of the time.
    """
    if HAS_GLIBC:
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, KEPT_BYTES)


def give_back_freed_memory() -> None:
    if HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
