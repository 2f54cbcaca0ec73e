"""A real server process with the real model, and the same endpoints over a scripted scorer."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from crosstone import CrosstoneError
from crosstone.server import app, connections, serve


def client_for(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)


@contextmanager
def real_server(model, token=""):
    script = "import sys; from crosstone.server import serve; serve(sys.argv[1], port=0)"
    environment = os.environ | {"CROSSTONE_TOKEN": token}
    command = [sys.executable, "-c", script, model]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            announced = next(line for line in process.stdout if line.startswith("Serving"))
            with client_for(int(announced.rpartition(":")[2])) as client:
                yield client, process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client(example_model):
    with real_server(example_model) as (client, _):
        yield client


@pytest.fixture
def scripted():
    """Its scorer notes each batch, waits at "hold" until released, and fails at "poison"."""
    state = SimpleNamespace(batches=[], release=threading.Event())

    def score(texts):
        state.batches.append(texts)
        if "hold" in texts:
            state.release.wait(30)
        if "poison" in texts:
            raise ValueError(f"can't score {texts}")
        return [{"text": text} for text in texts]

    endpoints, protocol = app.scoring_app(lambda _: score, {}), connections.ImpatientProtocol
    server = uvicorn.Server(uvicorn.Config(endpoints, http=protocol, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(16) as state.pool:
        state.pool.submit(server.run, [listener])
        with client_for(listener.getsockname()[1]) as state.client:
            yield state
        state.release.set()
        server.should_exit = True


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("the condition never held")


def occupy(scripted, *others):
    """Keep both of a lane's batches busy."""
    for count in (1, 2):
        scripted.pool.submit(scripted.client.post, "/predict", json={"texts": ["hold", *others]})
        wait_for(lambda count=count: len(scripted.batches) == count)


def send(client, texts, cut=None):
    """A connection whose request has been sent, or all but its end, and has reached the server."""
    body = json.dumps({"texts": texts})
    head = f"POST /predict HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    connection.sendall((head + body[:cut]).encode())
    settle(client)
    return connection


def settle(client):
    for _ in range(3):
        client.get("/health")


def answer(connection):
    with connection, connection.makefile("rb") as stream:
        head, _, body = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


def test_the_server_agrees_with_the_command(client, texts, by_command):
    expected = by_command.drop("mixed", "aspects", "themes").to_dicts()
    assert client.post("/predict", json={"texts": texts}).json() == {"results": expected}
    with ThreadPoolExecutor(len(texts)) as pool:
        answers = pool.map(lambda text: client.post("/predict", json={"texts": [text]}), texts)
    assert [answer.json()["results"][0] for answer in answers] == expected
    assert client.post("/predict", json={"texts": []}).json() == {"results": []}
    half_an_emoji = client.post("/predict", content=rb'{"texts": ["Lovely stay \ud83d"]}')
    assert half_an_emoji.json()["results"][0]["sentiment"] == "positive"


def test_opinions_come_on_request(client, texts, by_command):
    results = client.post("/predict", json={"texts": texts, "opinions": True}).json()["results"]
    opinions = [result.pop("opinions") for result in results]
    assert results == by_command.to_dicts()
    assert {opinion["sentiment"] for opinion in opinions[3]} == {"positive", "negative"}
    assert all(opinion["quote"] in texts[3] for opinion in opinions[3])
    assert list(opinions[3][0]) == [
        *("aspect", "sentiment", "confidence", "quote"),
        *("target", "kind", "theme"),
    ]
    assert opinions[6] == []


def test_the_server_describes_itself(client):
    assert client.get("/health").json() == {"status": "ok"}
    about = client.get("/model").json()
    assert (sorted(about["classes"]), about["opinions"]) == (
        ["negative", "neutral", "positive"],
        True,
    )
    operation = client.get("/openapi.json").json()["paths"]["/predict"]["post"]
    assert "texts" in operation["requestBody"]["content"]["application/json"]["schema"]["required"]
    assert {"413", "422", "503"} <= set(operation["responses"])


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"", 422, "not valid JSON"),
        (b"\xff\xfe{", 422, "not valid JSON"),
        (b"[" * 100_000, 422, "not valid JSON"),
        (b'["Fine"]', 422, "the body"),
        (b'{"text": "Fine"}', 422, "texts"),
        (b'{"texts": "Fine"}', 422, "valid list"),
        (b'{"texts": ["Fine", 3]}', 422, "texts.1"),
        (rb'{"texts": [], "\ud83d": 1}', 422, "Send JSON"),
        (json.dumps({"texts": ["a"] * 1001}), 422, "at most 1000"),
        (b" " * 4_000_001, 413, "4,000,000 bytes"),
        ([b" " * 1_000_000] * 5, 413, "4,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_told_why(client, body, status, message):
    refusal = client.post("/predict", content=body)
    assert refusal.status_code == status
    assert message in refusal.json()["detail"]
    assert client.post("/predict", json={"texts": ["Fine"]}).status_code == 200


def test_without_a_token_only_loopback_is_served(client, plain_model, monkeypatch):
    assert client.get("/model", headers={"Host": "reviews.invalid"}).status_code == 403
    monkeypatch.delenv("CROSSTONE_TOKEN", raising=False)
    # Should the check ever fail, nothing may start listening.
    with monkeypatch.context() as patch:
        patch.setattr("crosstone.server.run_app", lambda *_: pytest.fail("it would listen"))
        for host in ("0.0.0.0", "::", "", "reviews.invalid"):
            with pytest.raises(CrosstoneError, match="CROSSTONE_TOKEN"):
                serve(plain_model, host)
    with pytest.raises(CrosstoneError, match="another --host or --port"):
        serve(plain_model, port=client.base_url.port)


def test_a_token_guards_the_model_and_no_review_is_logged(plain_model):
    question = {"texts": ["Zebedee was rude"]}
    with real_server(plain_model, "s3cret") as (client, process):
        assert client.get("/health").status_code == 200
        assert client.get("/model").status_code == 401
        client.headers["Authorization"] = "Bearer wrong"
        assert client.post("/predict", json=question).status_code == 401
        client.headers["Authorization"] = "Bearer s3cret"
        assert client.post("/predict?text=Zebedee", json=question).status_code == 200
        assert client.post("/predict", content="Zebedee").status_code == 422
        refusal = client.post("/predict", json=question | {"opinions": True})
        assert (refusal.status_code, "no aspects" in refusal.text) == (422, True)
        process.terminate()
        assert process.stdout.read() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_sigterm_finishes_the_requests_in_hand(plain_model):
    with real_server(plain_model) as (client, process):
        connection = send(client, [f"Room {n} was lovely." for n in range(150)])
        process.send_signal(signal.SIGTERM)
        status, body = answer(connection)
        assert (status, len(body["results"])) == (200, 150)
        assert process.wait(30) in (0, -signal.SIGTERM)


def test_waiting_requests_share_a_batch_but_not_a_failure(scripted, caplog):
    occupy(scripted)
    waiting = [send(scripted.client, [text]) for text in ("a", "poison", "b")]
    scripted.release.set()
    first, failed, last = map(answer, waiting)
    assert scripted.batches[2] == ["a", "poison", "b"]
    assert [first, last] == [(200, {"results": [{"text": text}]}) for text in "ab"]
    assert failed[0] == 500
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text


def test_a_long_request_takes_turns(scripted):
    occupy(scripted)
    numbers = [str(n) for n in range(1000)]
    long, short = send(scripted.client, numbers), send(scripted.client, ["short"])
    scripted.release.set()
    assert [result["text"] for result in answer(long)[1]["results"]] == numbers
    assert answer(short)[0] == 200
    assert "999" in scripted.batches[-1]


def test_a_short_request_does_not_wait_for_long_ones(scripted):
    long = "word " * 19_800
    occupy(scripted, long[:40_000])
    queued = [send(scripted.client, [long]) for _ in range(3)]
    assert answer(send(scripted.client, ["short"])) == (200, {"results": [{"text": "short"}]})
    assert len(scripted.batches) == 3
    scripted.release.set()
    assert [answer(connection)[0] for connection in queued] == [200] * 3


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"POST /predict HTTP/1.1\r\nHost: local",
        b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea",
        b"GET /health HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nhalf",
    ],
)
def test_an_idle_connection_is_closed_and_a_waiting_one_is_not(scripted, monkeypatch, sent):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)
    scripted.client.headers["Connection"] = "close"
    waiting = send(scripted.client, ["hold"])
    with socket.create_connection(("127.0.0.1", scripted.client.base_url.port), 4) as idle:
        idle.sendall(sent)
        assert idle.makefile("rb").read().count(b"200 OK") == sent.startswith(b"GET")
    scripted.release.set()
    assert answer(waiting)[0] == 200


def test_a_full_queue_refuses_until_a_client_leaves(scripted, monkeypatch):
    monkeypatch.setattr(app, "MAX_PENDING_TEXTS", 5)
    occupy(scripted)
    leaving = send(scripted.client, ["abandoned"] * 3)
    refusal = scripted.client.post("/predict", json={"texts": ["refused"]})
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
    leaving.close()
    settle(scripted.client)
    staying = send(scripted.client, ["kept"])
    scripted.release.set()
    assert answer(staying)[0] == 200
    assert scripted.batches[2:] == [["kept"]]


def test_an_unfinished_body_holds_nobody_up(scripted, monkeypatch, caplog):
    monkeypatch.setattr(app, "BODY_SECONDS", 0.5)
    send(scripted.client, ["left"], cut=-3).close()
    stalled = send(scripted.client, ["stalled"], cut=-3)
    assert scripted.client.post("/predict", json={"texts": ["a"]}).status_code == 200
    assert answer(stalled)[0] == 408
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
