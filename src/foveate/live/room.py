"""The devices of this test room, remembered from day to day."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from foveate.core.errors import InputError
from foveate.formats.scan_instrument import read_instrument
from foveate.live.registry import SourceChoice, checked_options, find_source
from foveate.live.stored import read_stored, write_stored
from foveate.optics.instrument import Instrument

_FILE = "room.json"


@dataclass(frozen=True)
class Room:
    gaze: SourceChoice = field(default_factory=lambda: SourceChoice("keys"))
    scanner: SourceChoice | None = None
    instrument_file: str = ""  # empty for the assumed instrument
    media_folder: str = ""
    tracker_range_mm: tuple[float, float] | None = None  # from the manual of the lab's own model

    @property
    def range_mm(self) -> tuple[float, float] | None:
        """The distances at which the tracker works, or None without a tracker."""
        usual_mm = find_source("acuity", self.gaze.name).range_mm
        return usual_mm and (self.tracker_range_mm or usual_mm)


_ROOM = TypeAdapter(Room)


def load_room(data: Path) -> Room:
    return read_stored(data / _FILE, _ROOM, Room())


def save_room(data: Path, room: Room) -> None:
    """Check the choices, without opening any device, and keep them."""
    checked_options("acuity", room.gaze)
    if room.scanner:
        checked_options("alignment", room.scanner)
    room_instrument(room)
    if room.media_folder and not Path(room.media_folder).is_dir():
        raise InputError.at(room.media_folder, "there is no such folder. Check its name.")
    if room.tracker_range_mm and not 150 <= room.tracker_range_mm[0] < room.tracker_range_mm[1]:
        raise InputError("Give the tracker's range in millimetres, the near end first.")
    write_stored(data / _FILE, _ROOM, room)


def room_instrument(room: Room) -> Instrument:
    return read_instrument(room.instrument_file) if room.instrument_file else Instrument()
