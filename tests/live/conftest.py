from contextlib import closing

import pytest

from tests.live.devices import FakeClock, GazepointServer


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def gazepoint(display):
    with closing(GazepointServer((display.width_px, display.height_px))) as server:
        yield server
