"""Keeping the settings of library overrides.

Blender saves an override as *operations*: the paths at which it differs from its *reference*, the
library's data-block. Whenever it opens the file, reloads the library or resyncs, it rebuilds the
override from a copy of the reference and those operations, and all else is lost. Each module here
covers one gap in that.
"""
