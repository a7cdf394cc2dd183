import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from foveate.web import guard
from tests.support import ROOT
from tests.web.rig import serving

PATHS = ["", "screen", "static/link.js", "api/room", "api/children", "api/backup", "api/media"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as client:
        yield client


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(timeout=30)
    return closed.value.rcvd.code


def test_the_printed_address_opens_the_console_on_loopback(client):
    assert client.address.startswith("http://127.0.0.1:")
    assert len(client.token) >= 32
    assert "<title>foveate" in client.http.get(client.address).text


@pytest.mark.parametrize("path", PATHS)
def test_everything_needs_the_token(client, path):
    assert client.http.get(client.root + path).status_code == 200
    wrong = client.token[::-1]
    for address in (path, f"{wrong}/{path}", f"{path}?token={wrong}", f"{path}?token=é"):
        response = client.http.get(f"{client.origin}/{address}")
        assert response.status_code == 403
        assert client.token not in response.text


def test_no_cookie_carries_the_token_to_other_local_ports(client):
    assert "set-cookie" not in client.http.get(client.address).headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "clinic.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://clinic.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, headers):
    assert client.http.post("visits", json={}, headers=headers).status_code == 403
    assert client.store.visits() == []


@pytest.mark.parametrize("name", ["console", "screen"])
def test_sockets_need_the_token_and_our_origin(client, name):
    with client.socket(name, origin=client.origin) as socket:
        assert socket.recv(timeout=30)
    bare = f"{client.origin}/socket/{name}".replace("http", "ws")
    with pytest.raises(InvalidStatus, match="403"), connect(bare, proxy=None):
        pass
    with pytest.raises(InvalidStatus, match="403"), client.socket(name, origin="http://a.example"):
        pass


def test_the_address_given_to_the_browser_works_once(client):
    launch = client.access.launch_address
    assert client.token not in launch
    assert client.http.get(launch).headers["location"] == client.address
    assert client.http.get(launch).status_code == 403


def test_a_large_body_is_refused(client):
    body = {"birth_date": "2024-01-01", "name": "x" * guard.MAX_BODY_BYTES}
    assert client.http.post("children", json=body).status_code == 413


@pytest.mark.parametrize(
    ("message", "code"),
    [("x" * (guard.MAX_MESSAGE_BYTES + 1), 1009), ("{", 1008), ('{"a": 1}', 1008), (b"\0", 1008)],
    ids=["large", "cut", "unknown", "binary"],
)
def test_a_large_or_unreadable_message_closes_its_socket(client, message, code):
    with client.socket("console") as socket:
        socket.send(message)
        assert close_code(socket) == code


def test_too_many_messages_close_their_socket(client, monkeypatch):
    monkeypatch.setattr("foveate.web.sockets.MAX_MESSAGES_PER_S", 1)
    with client.socket("console") as socket:
        with suppress(ConnectionClosed):
            for _ in range(50):
                socket.send(json.dumps({"command": "pause"}))
        assert close_code(socket) == 1008


def test_too_many_requests_are_refused_and_strangers_do_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUESTS_PER_S", 1)
    with serving(tmp_path) as client:
        assert {client.http.get(client.origin).status_code for _ in range(10)} == {403}
        codes = [client.http.get("media").status_code for _ in range(30)]
    assert codes[0] == 200
    assert 429 in codes


@given(st.lists(st.floats(0, 0.2), max_size=200))
def test_the_rate_limit_passes_its_rate_and_one_burst_at_most(gaps_s):
    now_s = 0.0
    limit = guard.RateLimit(5, lambda: now_s)
    n_passed = 0
    for gap_s in gaps_s:
        now_s += gap_s
        n_passed += limit.allows()
    assert min(len(gaps_s), 15) <= n_passed <= 5 * now_s + 15


@pytest.mark.parametrize("path", ["docs", "redoc", "openapi.json", "static/%2e%2e/guard.py"])
def test_nothing_else_is_served(client, path):
    assert client.http.get(client.root + path).status_code == 404


def test_pages_may_load_nothing_from_outside(client):
    for address in (client.address, f"{client.root}screen"):
        assert "default-src 'self'" in client.http.get(address).headers["content-security-policy"]
    web = ROOT / "src" / "foveate" / "web"
    for file in [*web.glob("static/**/*.*"), *web.glob("templates/*")]:
        text = file.read_text(encoding="utf-8").replace("http://www.w3.org/2000/svg", "")
        assert not re.search(r"https?://|innerHTML", text), file
