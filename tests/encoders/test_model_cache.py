"""Downloads, against a stand-in for the hub's client, and the cache of converted models."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from tiny_models import TEXTS, add_modules, write_bert, write_json, write_tokenizer

from crosstone import CrosstoneError
from crosstone.encoders import download, hub, originals, runtime
from crosstone.encoders.cache import caching
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.trained import TrainedEncoder
from crosstone.files import manifests
from crosstone.jobs import ahead
from crosstone.model.recipe import Recipe
from crosstone.model.settings import Settings
from crosstone.reviews.detector import detector

NAME = "somebody/tiny"


@pytest.fixture
def client(bert, tmp_path, monkeypatch):
    """A hub that holds `bert`, and the client's cache of it in `snapshot`."""
    state = SimpleNamespace(online=True, snapshot=tmp_path / "snapshots" / "abc")

    def snapshot_download(name, local_files_only=False, dry_run=False, **_):
        if local_files_only:
            if not state.snapshot.exists():
                raise LocalEntryNotFoundError("not cached")
        elif not state.online:
            raise ConnectionError("no network")
        elif dry_run:
            names = [path.relative_to(bert) for path in bert.rglob("*.*")]
            return [
                SimpleNamespace(
                    filename=str(name),
                    file_size=2e6,
                    will_download=not (state.snapshot / name).exists(),
                )
                for name in names
            ]
        else:
            shutil.copytree(bert, state.snapshot, dirs_exist_ok=True)
        return str(state.snapshot)

    monkeypatch.setattr(download, "snapshot_download", snapshot_download)
    return state


@pytest.fixture
def released(client, cache, bert, restart):
    """A cache as crosstone 0.1 left it: its folder, its reference and its right vectors."""
    vectors = FrozenEncoder(NAME).encode(TEXTS)
    restart()
    ref = hub.ModelRef(NAME, "abc", originals.weights_checksum(bert))
    folder = next(cache.glob("models/*/")).rename(cache / "models" / ref.checksum[:24])
    (folder / manifests.MANIFEST).unlink()
    shutil.rmtree(cache / "names")
    key = hashlib.sha256(json.dumps([NAME, None]).encode()).hexdigest()
    write_json(cache / "names" / f"{key}.json", asdict(ref))
    return SimpleNamespace(folder=folder, ref=ref, vectors=vectors)


def go_offline(client):
    client.online = False
    shutil.rmtree(client.snapshot)


def overwrite(path, zeros=64):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(zeros))


@pytest.mark.parametrize("absent", [("tokenizer.json",), ("modules.json", "1_Pooling")])
def test_a_partial_snapshot_is_completed_with_its_size_shown(client, bert, capsys, absent):
    add_modules(bert, Pooling={"pooling_mode": "cls"})
    shutil.copytree(bert, client.snapshot, ignore=shutil.ignore_patterns(*absent))
    encoder = FrozenEncoder(NAME)
    assert f"Downloading {NAME} ({2 * len(absent)} MB" in capsys.readouterr().err
    np.testing.assert_array_equal(encoder.encode(TEXTS), FrozenEncoder(str(bert)).encode(TEXTS))


@pytest.mark.parametrize("name", [NAME, hub.ENCODER])
def test_offline_a_snapshot_without_its_tokenizer_is_refused(client, bert, name):
    shutil.copytree(bert, client.snapshot, ignore=shutil.ignore_patterns("tokenizer.json"))
    client.online = False
    with pytest.raises(CrosstoneError, match=f"Can't download the model {name}"):
        FrozenEncoder(name)


def test_a_damaged_copy_is_made_again_or_refused(client, cache, restart):
    expected = FrozenEncoder(NAME).encode(TEXTS)
    for file in ("model.bin", "tokenizer.json", manifests.MANIFEST):
        restart()
        overwrite(next(cache.glob(f"models/*/{file}")))
        np.testing.assert_array_equal(FrozenEncoder(NAME).encode(TEXTS), expected)
    restart()
    go_offline(client)
    overwrite(next(cache.glob("models/*/model.bin")))
    with pytest.raises(CrosstoneError, match="is damaged"):
        FrozenEncoder(NAME).encode(TEXTS)


def test_a_folders_damaged_copy_is_made_again(bert, cache, restart):
    expected = FrozenEncoder(str(bert)).encode(TEXTS)
    restart()
    overwrite(next(cache.glob("models/*/model.bin")))
    np.testing.assert_array_equal(FrozenEncoder(str(bert)).encode(TEXTS), expected)


def test_a_good_cache_of_version_0_1_works_offline(client, released):
    go_offline(client)
    np.testing.assert_array_equal(FrozenEncoder(NAME).encode(TEXTS), released.vectors)
    assert manifests.is_intact(released.folder)


def test_a_good_cache_of_version_0_1_works_where_nothing_can_be_written(released, monkeypatch):
    def refuse(*_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(hub, "FileLock", refuse)
    np.testing.assert_array_equal(FrozenEncoder(released.ref).encode(TEXTS), released.vectors)


@pytest.mark.parametrize(
    "poison",
    [
        lambda folder: write_tokenizer(folder, []),
        lambda folder: overwrite(folder / "model.bin", 1 << 16),
        lambda folder: (folder / "model.bin").write_bytes(b"\6\0\0\0"),
    ],
)
def test_a_bad_cache_of_version_0_1_is_refused_offline_and_mended_online(client, released, poison):
    poison(released.folder)
    go_offline(client)
    with pytest.raises(CrosstoneError, match="is damaged"):
        FrozenEncoder(released.ref).encode(TEXTS)
    client.online = True
    np.testing.assert_array_equal(FrozenEncoder(released.ref).encode(TEXTS), released.vectors)


def test_outputs_of_a_broken_copy_are_not_served_once_it_is_mended(released, tmp_path, restart):
    config = released.folder / "config.json"
    write_json(config, json.loads(config.read_bytes()) | {"layer_norm_epsilon": 1.0})
    manifests.write_manifest(released.folder)
    with caching(tmp_path / "outputs.sqlite"):
        assert not np.array_equal(FrozenEncoder(released.ref).encode(TEXTS), released.vectors)
        restart()
        (released.folder / manifests.MANIFEST).unlink()
        np.testing.assert_array_equal(FrozenEncoder(released.ref).encode(TEXTS), released.vectors)


def test_a_damaged_output_is_computed_again(bert, tmp_path):
    encoder, path = FrozenEncoder(str(bert)), tmp_path / "outputs.sqlite"
    with caching(path):
        expected = encoder.encode(TEXTS)
        with closing(sqlite3.connect(path)) as database, database:
            assert database.execute("UPDATE outputs SET value = zeroblob(64)").rowcount == 3
        np.testing.assert_array_equal(encoder.encode(TEXTS), expected)


def test_a_damaged_copy_is_not_loaded_ahead(client, cache, restart):
    expected = (encoder := FrozenEncoder(NAME)).encode(TEXTS)
    for is_damaged in (False, True):
        restart()
        if is_damaged:
            overwrite(next(cache.glob("models/*/model.bin")))
        runtime.load_in_background([encoder.ref]).join()
        assert (encoder.ref in runtime._shared) != is_damaged
        np.testing.assert_array_equal(encoder.encode(TEXTS), expected)


def test_the_language_detector_answers_alike_whatever_became_of_its_copy(cache, monkeypatch):
    def ranks():
        return detector.__wrapped__().rank("Das Zimmer war laut")

    expected = ranks()
    [folder] = cache.glob("languages/*/")
    assert ranks() == expected
    overwrite(folder / "nb_ptc.npy")
    assert ranks() == expected
    assert manifests.is_intact(folder)
    monkeypatch.setenv("CROSSTONE_CACHE", str(folder / "nb_ptc.npy"))
    assert ranks() == expected


@pytest.mark.parametrize("teacher", [None, "somebody/mistyped"])
def test_only_the_default_models_are_prepared_ahead(teacher, tmp_path, monkeypatch):
    names = hub.TOPIC_ENCODER, hub.TEACHER
    for name in names:
        write_bert(tmp_path / "originals" / name.partition("/")[2])
    monkeypatch.setenv("CROSSTONE_MODELS", str(tmp_path / "originals"))
    hub.runtime_path(TrainedEncoder().ref).mkdir()  # No tiny model can stand in for this one.
    monkeypatch.setattr(ahead, "load_in_background", (loaded := []).extend)
    ahead.prepare_models(Recipe(Settings(), teacher=teacher))
    assert [hub.converted_ref(name) in loaded for name in names] == [not teacher] * 2
