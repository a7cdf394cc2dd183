import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate import InputError, Recording, load, save
from foveate.formats.fov import Journal


def small_recording():
    recording = Recording("acuity", {"eye": "left", "size": (1, 2)}, ["t_s", "x_px"])
    recording.add_event(None, "pause", reason="start")
    recording.add_samples(np.array([[0.0, 1.5], [0.1, np.nan]]))
    recording.add_event(0.1, "frame", index=np.int64(3))
    return recording


def test_a_saved_recording_loads_unchanged(tmp_path):
    recording = small_recording()
    save(recording, tmp_path / "a.fov")
    loaded = load(tmp_path / "a.fov")
    assert (loaded.settings, loaded.events) == (recording.settings, recording.events)
    np.testing.assert_array_equal(loaded.samples(), recording.samples())


def test_a_journal_can_be_read_while_it_grows(tmp_path):
    recording = small_recording()
    with closing(Journal(tmp_path / "a.fov", recording)) as journal:
        journal.sync()
        recording.add_sample((0.2, 7.0))
        assert load(journal.path).n_samples == 2
        journal.sync()
        assert load(journal.path).samples()[:, 0].tolist() == [0.0, 0.1, 0.2]


def test_a_newer_format_is_refused(tmp_path):
    save(small_recording(), tmp_path / "a.fov")
    with closing(sqlite3.connect(tmp_path / "a.fov")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="Upgrade foveate"):
        load(tmp_path / "a.fov")


@given(share=st.floats(0, 1), damage=st.binary(max_size=8))
def test_damage_gives_a_recording_or_a_message(tmp_path_factory, share, damage):
    path = tmp_path_factory.mktemp("fov") / "a.fov"
    save(small_recording(), path)
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))] + damage)
    with suppress(InputError):
        assert load(path).n_samples <= 2
