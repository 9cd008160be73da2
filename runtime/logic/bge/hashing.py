"""Hashes that are the same in every process, so that a set has the same order in a replay."""

import zlib


def steady_hash(name: str) -> int:
    return zlib.crc32(name.encode())
