#!/usr/bin/env python3
"""Registers Python's buffers with Moor through ctypes, and carries on when they are freed.

    python3 buffers.py [HINTS]

The default pool is host, which works everywhere. Outside the loader's path, set LD_LIBRARY_PATH.
"""

import ctypes
import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p

MOOR_ERR_NOT_FOUND = -4
SIZE = 1 << 20

moor = ctypes.CDLL("libmoor.so.1")
moor.moor_last_error.restype = c_char_p
moor.moor_mpool_create.argtypes = [c_char_p, c_void_p, POINTER(c_void_p)]
moor.moor_mpool_destroy.argtypes = [c_void_p]
moor.moor_mpool_register.argtypes = [c_void_p, c_void_p, c_size_t, c_uint32, POINTER(c_void_p)]
moor.moor_mpool_find.argtypes = moor.moor_mpool_register.argtypes
moor.moor_reg_is_valid.argtypes = [c_void_p]
moor.moor_reg_is_valid.restype = c_bool
moor.moor_reg_release.argtypes = [c_void_p]
moor.moor_reg_release.restype = None


def check(status: int) -> None:
    if status != 0:
        raise OSError(moor.moor_last_error().decode(errors="replace"))


def address_of(buffer: mmap.mmap) -> int:
    return ctypes.addressof(c_int.from_buffer(buffer))


@contextmanager
def registered(pool: c_void_p, buffer: mmap.mmap) -> Iterator[c_void_p]:
    """Holds a registration for the time of a transfer."""
    reg = c_void_p()
    check(moor.moor_mpool_register(pool, address_of(buffer), len(buffer), 0, byref(reg)))
    try:
        yield reg
    finally:
        moor.moor_reg_release(reg)


def is_cached(pool: c_void_p, address: int) -> bool:
    reg = c_void_p()
    status = moor.moor_mpool_find(pool, address, SIZE, 0, byref(reg))
    if status == MOOR_ERR_NOT_FOUND:
        return False
    check(status)
    moor.moor_reg_release(reg)
    return True


def new_buffer() -> mmap.mmap:
    return mmap.mmap(-1, SIZE, flags=mmap.MAP_PRIVATE)


def main(hints: str) -> None:
    pool = c_void_p()
    check(moor.moor_init())
    check(moor.moor_mpool_create(hints.encode(), None, byref(pool)))

    buffer = new_buffer()
    address = address_of(buffer)
    with registered(pool, buffer):
        pass  # the transfer goes here
    print("cached after a transfer:", is_cached(pool, address))

    del buffer  # Python unmaps it, and tells no one
    buffer = new_buffer()
    print("the next buffer has the same address:", address_of(buffer) == address)
    print("cached after the free:", is_cached(pool, address))

    with registered(pool, buffer) as reg:
        print("valid while held:", moor.moor_reg_is_valid(reg))
        buffer.close()
        print("valid once freed under its holder:", moor.moor_reg_is_valid(reg))

    check(moor.moor_mpool_destroy(pool))
    check(moor.moor_finalize())


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else "host,cache_host=1")
    except OSError as error:
        sys.exit(f"buffers.py: {error}")
