"""The app as a program: who may use it, what it takes, and what it leaves on disk."""

import html
import json
import re
import stat
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running_app import Served, wait_until

from crosstone import CrosstoneError
from crosstone.app import store as storing
from crosstone.app.store import Store

REVIEWS = b"Comment\nThe soup was cold and the waiter was rude.\nA lovely meal, served fast.\n"
HTML = {"Accept": "text/html"}


def test_other_commands_do_without_the_web_framework():
    code = "import sys, crosstone.cli, crosstone.jobs.analysis; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "crosstone.cli" in loaded
    assert not {"fastapi", "starlette", "uvicorn"} & set(loaded.split())


def test_it_listens_on_loopback_alone(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["/", "/static/app.css", "/analyses", "/é/", "{root}x/"])
def test_nothing_is_served_without_the_secret(served, path):
    root = httpx.URL(served.address).path.rstrip("/")
    refusal = served.client.get(served.origin + path.format(root=root))
    assert refusal.status_code == 403
    assert root not in refusal.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "reviews.invalid"},
        {"Origin": "http://reviews.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_is_refused_even_with_the_secret(served, headers):
    before = Store(served.folder).keys()
    assert served.client.get("", headers=headers).status_code == 403
    assert served.client.post("example", headers=headers).status_code == 403
    assert Store(served.folder).keys() == before


def test_a_page_on_another_port_can_neither_frame_nor_drive_it(served, browser, tmp_path):
    (tmp_path / "index.html").write_text(f'<iframe src="{served.address}"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    before = Store(served.folder).keys()
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert "reviews" not in page.frames[1].content()
        attempts = """async app => (await Promise.allSettled([
            fetch(app).then(answer => answer.text()),
            fetch(app + "example", {method: "POST", mode: "no-cors"}),
        ]))[0].status"""
        assert page.evaluate(attempts, served.address) == "rejected"
    assert Store(served.folder).keys() == before


def test_pages_cant_be_framed_or_load_from_elsewhere(served):
    headers = served.client.get("").raise_for_status().headers
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_a_refused_upload_leaves_nothing(served):
    before = set(served.folder.rglob("*"))
    for name in ("../outside.csv", "", "..", "a\0.csv", "x" * 300):
        answer = served.client.post("analyses", params={"name": name}, content=REVIEWS)
        assert answer.status_code == 422
    assert set(served.folder.rglob("*")) == before


def test_an_upload_is_stopped_at_the_limit(tmp_path, monkeypatch):
    from fastapi.testclient import TestClient

    from crosstone.app import routes
    from crosstone.jobs.adaptation import Choices

    monkeypatch.setattr(storing, "MAX_UPLOAD_BYTES", 2_000_000)
    monkeypatch.setattr(storing, "MAX_FILES", 2)
    app = routes.web_app(Store(tmp_path), "secret", Choices())
    with TestClient(app, "http://127.0.0.1/secret/") as client:
        large = b"x" * 2_000_001
        for content in (large, iter([large])):  # With its length declared, and without.
            answer = client.post("analyses?name=large.csv", content=content)
            assert "larger than the app's limit of 2 MB" in answer.json()["detail"]
        assert list(tmp_path.iterdir()) == []
        key = client.post("analyses?name=a.csv", content=REVIEWS).json()["key"]
        answers = [client.post(f"analyses/{key}/files?name=a.csv", content=REVIEWS) for _ in "ab"]
        assert [answer.status_code for answer in answers] == [200, 422]


@settings(max_examples=40)
@given(st.text(st.sampled_from("a./\\\0 é<'"), max_size=6))
def test_a_file_of_any_name_stays_in_its_own_folder(tmp_path_factory, name):
    store = Store(tmp_path_factory.mktemp("store"))
    key = store.create()
    try:
        with store.adding(key, name) as path:
            path.write_bytes(REVIEWS)
    except CrosstoneError:
        assert store.read(key).files == []
    else:
        assert path.resolve().parent == store.folder / key / "files" / "1"
        assert store.path(key, store.read(key).files[0]).read_bytes() == REVIEWS


def test_a_damaged_or_newer_analysis_is_named_and_can_be_deleted(served):
    newer = json.dumps({"format_version": 99})
    for content, message in ((newer, "A newer crosstone"), ("{", "is damaged")):
        analysis = served.upload("reviews.csv", REVIEWS)
        (place := served.folder / Path(analysis).name).joinpath("analysis.json").write_text(content)
        assert message in served.client.get("").text
        assert message in served.client.get(analysis, headers=HTML).text
        served.client.delete(analysis).raise_for_status()
        assert not place.exists()
        assert served.client.get(analysis, headers=HTML).status_code == 404


def test_a_second_command_joins_the_running_app(served, example):
    command = [*served.command, "--no-browser", str(example)]
    address = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1]
    assert address.startswith(served.address)
    assert "Gullwhistle Sands" in served.client.get(address).text


def test_the_secret_and_the_files_are_kept_from_other_users(tmp_path, example):
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    opener.chmod(0o755)
    (folder := tmp_path / "public").mkdir(0o755)
    opened = tmp_path / "opened"
    with Served(folder, example, environment={"BROWSER": str(opener)}) as app:
        argument = wait_until(lambda: opened.exists() and opened.read_text().strip(), seconds=30)
        assert argument.startswith(folder.as_uri())
        assert app.first_page in Path(argument.removeprefix("file://")).read_text()
        # The browser may open before the server has started, and so before it handles Ctrl-C.
        app.client.get("").raise_for_status()
        workers = psutil.Process(app.process.pid).children(recursive=True)
    assert {stat.S_IMODE(part.stat().st_mode) for part in folder.iterdir()} == {0o700}
    assert app.process.returncode == 0
    wait_until(lambda: not any(map(is_working, workers)), seconds=30)


def test_a_failed_analysis_says_why_and_can_be_changed(served):
    analysis = served.upload("reviews.csv", REVIEWS)
    change = {"numbers": [1], "choices": {"text": ["Absent"]}}
    served.client.patch(f"{analysis}files", json=change).raise_for_status()
    page = served.client.get(served.finish(analysis)).text
    assert re.search("The analysis failed.* names the column .*Absent", page)
    assert served.client.get(f"{analysis}downloads/reviews.csv").status_code == 404
    change["choices"] = {"scale": "wide"}
    assert served.client.patch(f"{analysis}files", json=change).status_code == 422


def read_as(served, analysis, **choices):
    """The page that shows how the first file reads with these choices."""
    change = {"numbers": [1], "choices": choices}
    served.client.patch(f"{analysis}files", json=change).raise_for_status()
    return html.unescape(served.client.get(analysis).text)


@pytest.mark.parametrize("prefix", ["", "AB-"])
def test_a_file_without_words_has_no_reviews_whatever_is_chosen(served, prefix):
    stock = f"sku,qty,price\n{prefix}1,2,3.5\n{prefix}2,5,7.25\n{prefix}3,9,1.10\n"
    analysis = served.upload("stock.csv", stock.encode())
    assert "It has no reviews" in served.client.get(f"{analysis}readable").json()["detail"]
    for text in (None, ["sku"]):
        page = read_as(served, analysis, text=text)
        assert "It has no reviews" in page
        assert " disabled>Analyse" in page


def test_a_file_whose_only_words_come_late_is_kept(served):
    late = "id,x\n" + "1,\n" * 10_500 + "2,The soup was cold and the waiter was rude.\n"
    analysis = served.upload("late.csv", late.encode())
    assert served.client.get(f"{analysis}readable").status_code == 200
    assert "The soup was cold" in read_as(served, analysis, text=["x"])


def test_a_scale_must_fit_and_files_that_differ_in_it_are_told(served):
    rows = [f"{mark},The room on floor {n} was clean" for n, mark in enumerate([40, *[50] * 9])]
    analysis = served.upload("a.csv", "\n".join(["Rating (/50),Review", *rows]).encode())
    assert "hold no words" in read_as(served, analysis, text=["Rating (/50)"])
    assert "60 to 50 doesn't fit" in read_as(served, analysis, text=None, scale=[60, 50])
    page = read_as(served, analysis, scale=[50, 10])
    assert "20 out of 50" in page
    assert "no common score" not in page
    stars = b"Stars,Review\n1,The soup was cold again\n5,A lovely meal and served fast\n"
    served.client.post(f"{analysis}files?name=b.csv", content=stars).raise_for_status()
    assert re.search("1 to 5, 10 to 50.* no common score", served.client.get(analysis).text)


def test_cancelling_ends_the_process_that_does_the_work(served, example):
    first, second = (served.upload("reviews.csv", example.read_bytes()) for _ in "ab")
    children = psutil.Process(served.process.pid).children()
    (worker,) = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    for analysis in (first, second):
        served.client.post(f"{analysis}job").raise_for_status()
    assert "Waiting" in served.client.get(f"{second}job").json()["doing"]
    assert served.client.post(f"{first}files?name=late.csv", content=REVIEWS).status_code == 422
    served.client.delete(f"{second}job")
    assert is_working(worker)
    served.client.delete(f"{first}job")
    assert not is_working(worker)
    assert "Did we read your file right?" in served.client.get(first).text


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
