from types import SimpleNamespace

import pytest

from crosstone.app.pace import Pace, Workload
from crosstone.encoders import download
from crosstone.progress import Step, progress, watching


def test_a_watcher_hears_each_step_from_start_to_end(capsys):
    heard = []
    with watching(heard.append):
        assert list(progress("Counting", "abc", unit="letters")) == ["a", "b", "c"]
    assert (heard[0].done, heard[-1].done, heard[-1].total, heard[-1].unit) == (0, 3, 3, "letters")
    assert capsys.readouterr().err == ""


def test_a_download_counts_each_byte_once(tmp_path, monkeypatch):
    def snapshot_download(name, tqdm_class, dry_run=False, **_):
        if dry_run:
            return [SimpleNamespace(filename="model.safetensors", file_size=9e6, will_download=1)]
        received, written, files = (tqdm_class(unit=unit) for unit in ("B", "B", "it"))
        for _ in range(6):
            received.update(1_500_000)
            written.update(1_500_000)
        files.update(1)
        return tmp_path

    monkeypatch.setattr(download, "snapshot_download", snapshot_download)
    monkeypatch.setattr(download, "missing_part", lambda _: None)
    heard = []
    with watching(heard.append):
        download.download("somebody/tiny", None)
    assert [(step.done, step.total) for step in (heard[0], heard[-1])] == [(0, 9), (9, 9)]


def test_the_time_left_falls_with_the_work_and_a_download_has_its_own():
    now = SimpleNamespace(seconds=0)
    pace = Pace(Workload(1000, 800_000, "balanced"), clock=lambda: now.seconds)

    def at(seconds, *step):
        now.seconds = seconds
        pace.watch(Step(*step))
        return pace.status()

    assert at(5, "Reading", 10, 1000, "passages", 0.2).left == ""
    reading = at(15, "Reading", 250, 1000, "passages", 10)
    assert (reading.share, reading.count) == (0.25, "250 of 1,000 passages")
    assert reading.left == "Roughly 80 s left"
    assert at(45, "Reading", 1000, 1000, "passages", 40).left == "Roughly 50 s left"
    fetching = at(105, "Downloading somebody/tiny", 100, 400, "MB", 60)
    assert fetching.doing.startswith("Downloading a model")
    assert fetching.left == "About 3 min left in this step"
    at(285, "Downloading somebody/tiny", 400, 400, "MB", 240)
    assert at(295, "Asking the teacher", 50, 100, "passages", 10).left == "Roughly 40 s left"
    overdue = at(345, "Asking the teacher", 50, 100, "passages", 60)
    assert overdue.left == "About 60 s left in this step"


@pytest.mark.parametrize(("effort", "minutes"), [("balanced", 17), ("fast", 4)])
def test_a_large_file_is_forecast_from_the_sample_that_the_encoder_reads(effort, minutes):
    pace = Pace(Workload(100_000, 100_000_000, effort))
    pace.watch(Step("Reading", 1000, 1000, "passages", 20))
    assert pace.status().left == f"Roughly {minutes} min left"
