"""Eye trackers' files, recognised by content.

A reader gives each recording as its file has it (`raw.Raw`); `convert` then turns that into
pixels and seconds, the same way for every format.
"""

from foveate.formats.gaze.read import read_gaze

__all__ = ["read_gaze"]
