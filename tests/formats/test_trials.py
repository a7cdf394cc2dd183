import numpy as np
import pytest

from foveate.core.errors import InputError
from foveate.core.fields import Field, TrialWindow, four_fields
from foveate.core.samples import Gaze, Message
from foveate.formats.trials import read_fields, read_trials

T_S = np.arange(1201) / 60
MESSAGES = {-0.03: "TRIALID 1", 4: "VideoStart a.mp4", 5: "go", 9: "go", 15: "TRIALID 10"}
GAZE = Gaze(T_S, T_S, T_S, messages=tuple(Message(*each) for each in MESSAGES.items()))
TIMES = "start_s,end_s,target,cpd\n"
BY_MESSAGE = "start_message,duration_s,target,cpd\n"
FIELDS = "name,left_px,top_px,right_px,bottom_px\n"


@pytest.fixture
def trials(tmp_path, display):
    def read(text):
        (tmp_path / "trials.csv").write_text(text)
        return read_trials(tmp_path / "trials.csv", GAZE, four_fields(display), need_cpd=True)

    return read


@pytest.fixture
def fields(tmp_path, display):
    def read(text):
        (tmp_path / "fields.csv").write_text(text)
        return read_fields(tmp_path / "fields.csv", display)

    return read


def test_trials_read_as_people_type_them(trials):
    assert trials(
        "Day 2\nStart (s);End (s);Target;CPD\n0,5;3;Top Left;1,5\n\n4;7;BOTTOM-RIGHT;3\n"
    ) == (
        TrialWindow(0.5, 3, "top_left", 1.5),
        TrialWindow(4, 7, "bottom_right", 3),
    )


def test_a_message_is_named_whole_or_in_part_and_repeats_go_in_order(trials):
    names = ["trialid  1", "a.mp4", "go", "go"]
    found = trials(BY_MESSAGE + "".join(f"{name},1,top_left,2\n" for name in names))
    assert [(each.start_s, each.end_s) for each in found] == [
        (-0.03, 0.97),
        (4, 5),
        (5, 6),
        (9, 10),
    ]


def test_rows_may_mix_times_and_messages_and_pick_an_occurrence(trials):
    header = "start_s,end_s,start_message,occurrence,duration_s,target,cpd\n"
    found = trials(header + "1,2,,,,top_left,2\n,,go,2,3,top_left,2\n")
    assert [(each.start_s, each.end_s) for each in found] == [(1, 2), (9, 12)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TIMES + "\n0,3,top-centre,2", 'line 3: target "top-centre" is not a field.*top_left'),
        (TIMES + "0,3,top_left,2\n18,22,top_left,2", "line 3: .* outside the recording.*20 s"),
        (TIMES + "-3,3,top_left,2", "outside the recording"),
        (TIMES + "0,3000,top_left,2", "look like milliseconds"),
        (TIMES + "5,3,top_left,2", "not after its start"),
        (TIMES + ",3,top_left,2", "no start"),
        (TIMES + "0,,top_left,2", "no end"),
        (TIMES + "0,3,top_left,0", "cpd is 0"),
        (TIMES + "0,3,top_left,", "cpd needs a number"),
        (TIMES + "0,3,top_left,2\n0,3,top_left,2", "line 3: this trial overlaps the one in line 2"),
        ("start_s,end_s,target\n0,3,top_left", "lacks these columns: cpd"),
        (
            BY_MESSAGE + "TRIALID 2,1,top_left,2",
            'no message "TRIALID 2". The nearest are: "TRIALID',
        ),
        (BY_MESSAGE + "go,1,top_left,2", "in the recording 2 time.*occurrence"),
        (BY_MESSAGE + "a.mp4,3000,top_left,2", "look like milliseconds"),
    ],
)
def test_a_faulty_trial_is_named_with_its_line(trials, text, message):
    with pytest.raises(InputError, match=message):
        trials(text)


def test_fields_may_touch_and_take_plain_names(fields):
    assert fields(FIELDS + "Left Side,0,0,900,1000\nImageR,900,0,1800,1000\n") == (
        Field("left_side", 0, 0, 900, 1000),
        Field("ImageR", 900, 0, 1800, 1000),
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("", "1 field"),
        ("A,200,0,300,100", "line 3: .* named twice"),
        ("b,50,50,300,100", 'overlaps "a"'),
        ("b,200,100,300,0", "y down"),
        ("b,0.6,0.1,0.9,0.9", "fractions"),
        ("b,-900,0,-100,100", "off the screen"),
    ],
)
def test_a_faulty_field_is_named(fields, row, message):
    with pytest.raises(InputError, match=message):
        fields(f"{FIELDS}a,0,0,100,100\n{row}")
