"""A real Ray on loopback: first one that the job starts, then a cluster of two nodes."""

import ipaddress
import shutil
import sys
from contextlib import suppress
from functools import partial

import ctranslate2
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from crosstone import CrosstoneError, load
from crosstone.cli.commands import app
from crosstone.cluster import BatchScorer, job, predict_on_ray
from crosstone.cluster import analysis as on_ray
from crosstone.cluster.gpus import usable_gpus
from crosstone.cluster.session import loopback_only
from crosstone.files import add_receipt
from crosstone.jobs import analysis as analysis_job
from crosstone.jobs import annotation


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def kill_a_worker(title):
    """One of the processes of this test's own Ray. Gives its id in a list."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if title in " ".join(process.cmdline()):
                process.kill()
                return [process.pid]
    return []


@pytest.fixture
def midway(monkeypatch):
    """Run an action when the first scored block reaches the driver."""
    write_parts = job._write_parts

    def midway(action):
        def watched(batches):
            for count, batch in enumerate(batches):
                if count == 0:
                    action()
                yield batch

        monkeypatch.setattr(job, "_write_parts", lambda b, folder: write_parts(watched(b), folder))

    return midway


def test_mistakes_are_refused_before_ray_starts(plain_model, export, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "connected", lambda _: pytest.fail("Ray would start"))
    (tmp_path / "notes.txt").write_text("mine")
    for model, inputs, out, message in [
        (plain_model, tmp_path / "*.csv", tmp_path / "out", "no file at"),
        (plain_model, export, export.parent, "overwrite the input"),
        (plain_model, export, tmp_path, "something other than scores"),
        (tmp_path, export, tmp_path / "out", "not a crosstone model"),
    ]:
        with pytest.raises(CrosstoneError, match=message):
            predict_on_ray(model, inputs, out)
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(CrosstoneError, match=r"pip install .*\[ray\]"):
        predict_on_ray(plain_model, export, tmp_path / "out")


def test_a_local_ray_stays_on_loopback_and_agrees_with_the_command(
    example_model, export, texts, by_command, tmp_path, midway
):
    (inputs := tmp_path / "exports [2024]" / "more").mkdir(parents=True)
    shutil.copy(export, inputs.parent / "a.csv")
    pl.DataFrame({"comment": texts}).write_parquet(inputs / "b.parquet")
    (inputs / "_SUCCESS").touch()
    addresses, commands = [], []

    def inspect():
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                commands.extend(process.cmdline())
                for connection in process.net_connections():
                    addresses.extend(filter(None, [connection.laddr, connection.raddr]))

    midway(inspect)
    summary = predict_on_ray(example_model, inputs.parent, tmp_path / "out", aspects=True)
    scored = pl.read_parquet(tmp_path / "out")
    for file in ("a.csv", "more/b.parquet"):
        rows = scored.filter(file=file)
        assert rows["record"].to_list() == list(range(1, 10))
        assert_frame_equal(rows.drop("file", "record"), by_command, check_exact=True)
    assert (summary.rows, summary.unscored) == (18, 6)
    assert addresses
    assert all(map(is_loopback, addresses))
    assert not any(part.endswith("dashboard.py") for part in commands)


@pytest.fixture(scope="module")
def cluster():
    """Two nodes. One reports a GPU that can't score, as a Mac does."""
    from ray.cluster_utils import Cluster

    with loopback_only():
        cluster = Cluster(True, head_node_args={"include_dashboard": False})
        try:
            cluster.add_node(num_gpus=1)
            yield cluster
        finally:
            cluster.shutdown()


def test_killing_a_worker_loses_and_repeats_no_row(cluster, plain_model, tmp_path, midway):
    reviews = [f"Room {n % 4} was {'lovely' if n % 2 else 'filthy'}." for n in range(40_000)]
    pl.DataFrame({"review": reviews}).write_csv(tmp_path / "in.csv")
    killed = []
    midway(lambda: killed.extend(kill_a_worker("FieldScorer")))
    # An earlier run's parts are replaced, and are not mistaken for inputs.
    (out := tmp_path / "out").mkdir()
    (out / "part-000007.parquet").touch()
    add_receipt(out)
    predict_on_ray(plain_model, tmp_path, out, cluster.address)
    scored = pl.read_parquet(out).sort("record")
    assert killed
    assert scored["record"].to_list() == list(range(1, 40_001))
    assert scored["sentiment"].to_list() == ["negative", "positive"] * 20_000


def test_an_analysis_on_ray_is_the_same_even_if_a_worker_dies(
    cluster, example_analysis, example, tmp_path, monkeypatch
):
    monkeypatch.setattr(annotation, "BATCH_CHARS", 8_000)
    annotate, on_workers, killed = analysis_job.annotate, on_ray._on_workers, []
    # With no score known from the sample, the workers compute them all.
    monkeypatch.setattr(analysis_job, "annotate", lambda f, a, k, m: annotate(f, a, k.clear(), m))

    def killing(annotator, batches):
        for done in on_workers(annotator, batches):
            killed.extend(() if killed else kill_a_worker("ray::_Worker"))
            yield done

    monkeypatch.setattr(on_ray, "_on_workers", killing)
    arguments = ["analyze", str(example), "--ray", cluster.address, "--out", str(tmp_path)]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert killed
    for name in ("reviews.csv", "aspects.csv", "summary.json"):
        assert (tmp_path / name).read_bytes() == example_analysis.paths[name].read_bytes()


@pytest.mark.skipif(ctranslate2.get_cuda_device_count(), reason="this machine's GPU may score")
def test_a_gpu_that_cannot_score_is_not_counted(cluster, plain_model):
    import ray

    with ray.init(cluster.address):
        assert ray.cluster_resources()["GPU"] == 1
        assert usable_gpus(partial(load, plain_model)) == 0


def test_an_unreadable_file_is_named(cluster, plain_model, export, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7")
    with pytest.raises(CrosstoneError, match=r"^Can't read scan\.pdf"):
        predict_on_ray(plain_model, [tmp_path / "*.pdf", export], tmp_path / "out", cluster.address)
    assert [path.name for path in tmp_path.iterdir()] == ["scan.pdf"]


def test_the_scorer_serves_map_batches(cluster, plain_model, texts, by_command):
    import ray

    with ray.init(cluster.address):
        rows = ray.data.from_items(
            [{"n": n, "body": t} for n, t in enumerate(texts)], override_num_blocks=1
        )
        scored = rows.map_batches(
            BatchScorer,
            fn_constructor_args=[plain_model, "body"],
            compute=ray.data.ActorPoolStrategy(size=1),
        ).take_all()
    expected = by_command.drop("mixed", "aspects", "themes")
    assert pl.DataFrame(scored).drop("n", "body").to_dicts() == expected.to_dicts()
