"""What every reader must do with the same recording."""

import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foveate.core.errors import InputError
from foveate.formats.gaze import read_gaze
from foveate.gaze.quality import describe
from tests.formats.gaze import writers
from tests.formats.gaze.writers import DISPLAY, TEXT_FORMATS

FILES = {name: text.encode() for name, text in TEXT_FORMATS.items()} | {"xdf": writers.xdf()}
MESSES = {
    "semicolons": lambda text: text.replace("\t", ";").encode(),
    "decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=[\d#])", ",", text).encode(),
    "commas": lambda text: re.sub(r"\(\S+, [^)]*\)", r'"\g<0>"', text).replace("\t", ",").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "stray spaces": lambda text: text.replace("\t", " \t ").replace("\n", " \n ").encode(),
    "empty rows": lambda text: text.replace("\n", "\n\n\t\t\n").encode(),
    "title": lambda text: f"Zoë's session, day 2\n\n{text}".encode("cp1252"),
    "no final line end": lambda text: text.rstrip("\n").encode(),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("contract") / "recording.dat"

    def write_and_read(content):
        path.write_bytes(content)
        return read_gaze(path, DISPLAY)

    return write_and_read


def assert_is_the_recording(gaze, format):
    assert gaze.format == format
    np.testing.assert_allclose(gaze.t_s, writers.T_S, atol=1e-6)
    np.testing.assert_allclose(gaze.left_px, writers.LEFT, atol=0.01)
    np.testing.assert_allclose(gaze.right_px, writers.RIGHT, atol=0.01)
    # Both eyes, the right alone, neither, the left alone.
    expected_x_px = [405, 435, np.nan, 437.5]
    np.testing.assert_allclose(gaze.x_px[[0, 10, 13, 15]], expected_x_px, atol=0.01)
    assert gaze.screen_px == (1920, 1080)
    if format != "psychopy_tobii":
        assert np.nanmedian(gaze.distance_mm) == pytest.approx(writers.DISTANCE_MM)
    if format != "tobii_pro_sdk":
        (message,) = (m for m in gaze.messages if m.text.lower().endswith(writers.MESSAGE))
        assert message.t_s == pytest.approx(writers.T_S[writers.MESSAGE_ROW], abs=1e-6)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("format", FILES)
def test_a_file_is_recognised_by_content_and_read_whole(read, format, pack):
    gaze = read(pack(FILES[format]))
    assert_is_the_recording(gaze, format)
    assert gaze.findings == ()


def test_either_eyes_bids_file_gives_the_whole_run(tmp_path):
    assert_is_the_recording(read_gaze(writers.bids(tmp_path)), "bids")


def test_the_pro_layout_of_eprime_marks_a_tracked_eye_with_1(read):
    eye = ("GazePointPositionDisplayX{}", "GazePointPositionDisplayY{}", "GazePointValidity{}")
    text = writers.table(
        ["RTTimeMicro", *writers.sides(*eye, names=("LeftEye", "RightEye"))],
        lambda r: [r.ms * 1000, *r.eyes(lambda x, y: [x, y, 1], [0.5, 0.5, 0], writers.SCREEN)],
    )
    gaze = read(text.encode())
    np.testing.assert_allclose(gaze.t_s, writers.T_S)
    np.testing.assert_allclose(gaze.right_px, writers.RIGHT, atol=0.01)


@pytest.mark.parametrize("mess", MESSES)
@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_ordinary_mess_changes_nothing(read, format, mess):
    assert_is_the_recording(read(MESSES[mess](TEXT_FORMATS[format])), format)


@pytest.mark.parametrize("format", FILES)
@settings(max_examples=25)
@given(share=st.floats(0, 1))
def test_a_cut_file_gives_true_samples_or_a_message(read, format, share):
    try:
        gaze = read(FILES[format][: round(share * len(FILES[format]))])
    except InputError as error:
        assert "recording.dat" in str(error)
    else:
        whole = read(FILES[format])
        np.testing.assert_array_equal(gaze.y_px, whole.y_px[: len(gaze.t_s)])


@pytest.mark.parametrize("format", FILES)
@settings(max_examples=25)
@given(
    share=st.floats(0, 1),
    n_lost=st.integers(0, 200),
    damage=st.binary(max_size=6) | st.sampled_from([b"\n", b"\t", b'"', b"-", b"1e999", b"9" * 30]),
)
def test_a_damaged_file_gives_usable_gaze_or_a_message(read, format, share, n_lost, damage):
    content = FILES[format]
    at = round(share * len(content))
    try:
        gaze = read(content[:at] + damage + content[at + n_lost :])
    except InputError as error:
        assert "recording.dat" in str(error)
    else:
        assert gaze.t_s[0] == 0
        assert (np.diff(gaze.t_s) >= 0).all()
        assert describe(gaze).n_samples == len(gaze.x_px)
