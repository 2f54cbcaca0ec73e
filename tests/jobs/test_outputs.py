"""What is replaced, numbered or refused, and what a failure or a kill leaves behind."""

import dataclasses
import errno
import os
import shutil
import stat
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import crosstone
from crosstone import CrosstoneError
from crosstone.cli.commands import app
from crosstone.files import Outputs, add_receipt, has_receipt, replacing
from crosstone.jobs import predict
from crosstone.jobs.predict import predict_file
from crosstone.methods.fitted import Model

SAVED = Path(__file__).parents[1] / "model" / "format-1"
MODEL = SAVED / "analysis"
FILES = ["summary.json", "report.html", "reviews.xlsx", "reviews.csv", "aspects.csv"]
FILES += ["aspects.toml", "to-check.csv", "model/model.json", "state/state.json"]
NAMES = {name.partition("/")[0] for name in FILES}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files")


@pytest.fixture(scope="module")
def january():
    return crosstone.analyze(["Lovely staff.", "A filthy room."], model=MODEL)


@pytest.fixture(scope="module")
def february():
    return crosstone.analyze(["The breakfast was cold.", "Great bed.", "Fine."], model=MODEL)


@pytest.fixture
def out(january, tmp_path):
    january.save(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def export(tmp_path):
    (tmp_path / "in.csv").write_text("review\nLovely staff.\nA filthy room.\n")
    return tmp_path / "in.csv"


def visible(folder):
    return {path.name for path in folder.glob("[!.]*")}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def append(path, text=b"mine\n"):
    path.write_bytes(path.read_bytes() + text)
    return path.read_bytes()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return done.stdout


def write(folder, version, names=("a.txt", "b.txt", "folder")):
    """A job without models."""
    outputs = Outputs(folder, "job", names)
    outputs.check()
    with outputs.writing():
        for name in names:
            with outputs.draft(name) as draft:
                if not draft.suffix:
                    draft.mkdir()
                (draft if draft.suffix else draft / "inner").write_text(version)
    return outputs.paths


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_an_unchanged_analysis_is_replaced_wherever_it_has_gone(out, february, tmp_path, carry):
    moved = Path(carry(out, tmp_path / "moved"))
    february.save(moved)
    assert visible(moved) == NAMES
    assert pl.read_csv(moved / "reviews.csv").height == 3
    assert [path.stat().st_size for path in moved.glob(".*")] == [0]


@pytest.mark.parametrize("edited", FILES)
def test_an_edited_output_is_kept_and_numbers_do_not_pile_up(out, january, february, edited):
    mine, usual = append(out / edited), Path(edited.partition("/")[0])
    for analysis in (february, january, february):
        paths = analysis.save(out)
    assert (out / edited).read_bytes() == mine
    assert paths[usual.name] == out / f"{usual.stem}-2{usual.suffix}"
    assert visible(out) == NAMES | {paths[usual.name].name}


def test_a_sheet_added_to_the_workbook_is_kept(out, february, caplog):
    book = openpyxl.load_workbook(out / "reviews.xlsx")
    book.create_sheet("Plan")
    book.save(out / "reviews.xlsx")
    february.save(out)
    assert "Plan" in openpyxl.load_workbook(out / "reviews.xlsx").sheetnames
    assert "reviews-2.xlsx" in caplog.text


def test_another_commands_output_is_not_the_analysiss_to_replace(out, february, export):
    crosstone.load(SAVED / "symasym").save(out / "model")
    (out / "reviews.csv").unlink()
    predict_file(MODEL, export, out / "reviews.csv")
    paths = february.save(out)
    assert (paths["model"].name, paths["reviews.csv"].name) == ("model-2", "reviews-2.csv")
    assert crosstone.load(out / "model").kind == "symasym"


def test_an_analysis_without_a_receipt_is_kept_whole(out, february):
    next(out.glob(".*")).unlink()
    before = contents(out)
    february.save(out)
    february.save(out)
    assert before.items() <= contents(out).items()
    assert len(visible(out)) == 2 * len(NAMES)


def test_an_output_that_is_passed_back_stays_only_while_it_is_an_input(out, february):
    again = crosstone.analyze(["Fine."], model=out / "model", out=out)
    assert again.save(out)["model"].name == "model-2"
    assert visible(out) == NAMES | {"model-2"}
    february.save(out)
    assert visible(out) == NAMES


def test_an_output_that_is_no_longer_made_goes_unless_it_was_edited(out, january, february):
    without_aspects = dataclasses.replace(february, aspect_model=None)
    without_aspects.save(out)
    assert visible(out) == NAMES - {"aspects.toml"}
    mine = append(january.save(out)["aspects.toml"])
    without_aspects.save(out)
    assert (out / "aspects.toml").read_bytes() == mine


def test_the_command_names_what_it_wrote(out, export):
    append(out / "report.html")
    append(out / "reviews.csv")
    printed = command("analyze", export, "--model", MODEL, "--out", out)
    assert f"Open {out / 'report-2.html'}" in printed
    assert str(out / "reviews-2.csv") in printed


@posix_only
def test_a_link_among_the_outputs_stays_and_a_named_link_is_followed(out, february, export):
    elsewhere = (out / "reviews.csv").rename(out.with_name("elsewhere.csv"))
    before = elsewhere.read_bytes()
    (out / "reviews.csv").symlink_to(elsewhere)
    (link := out.with_name("link")).symlink_to(out)
    assert february.save(link)["reviews.csv"] == link / "reviews-2.csv"
    (latest := out.with_name("latest.csv")).symlink_to("scored.csv")
    for _ in range(2):
        assert predict_file(MODEL, export, latest).path == latest
    assert latest.is_symlink()
    with pytest.raises(CrosstoneError, match="already exists"):
        predict_file(MODEL, export, out / "reviews.csv")
    assert elsewhere.read_bytes() == before


@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.parquet", "long" * 62 + ".csv"], ids=len)
def test_predict_replaces_only_its_own_unchanged_file(export, tmp_path, monkeypatch, name):
    predict_file(MODEL, export, tmp_path / "a" / name)
    scored = (tmp_path / "a").rename(tmp_path / "b") / name
    append(export, b"Fine.\n")
    assert predict_file(MODEL, export, scored).rows == 3
    assert visible(scored.parent) == {name}
    mine = append(scored)
    (payroll := scored.with_stem("payroll")).write_text("name,pay\n")
    monkeypatch.setattr(Model, "scores", lambda *_: pytest.fail("The work would start"))
    for taken in (scored, payroll):
        with pytest.raises(CrosstoneError, match=f"{taken.name} already exists"):
            predict_file(MODEL, export, taken)
    assert (scored.read_bytes(), payroll.read_text()) == (mine, "name,pay\n")


def test_a_folder_of_scores_reads_as_one_table(export, tmp_path):
    for month in ("january", "february"):
        predict_file(MODEL, export, tmp_path / "scores" / f"{month}.parquet")
    add_receipt(tmp_path / "scores")
    moved = (tmp_path / "scores").rename(tmp_path / "moved")
    assert pl.read_parquet(moved).height == 4
    assert has_receipt(moved)
    append(moved / "january.parquet")
    assert not has_receipt(moved)


def test_a_file_edited_during_the_run_is_kept_and_so_is_the_work(export, tmp_path, monkeypatch):
    predict_file(MODEL, export, scored := tmp_path / "scored.csv")
    tally = predict.tally
    monkeypatch.setattr(predict, "tally", lambda rows: (append(scored), tally(rows))[1])
    printed = command("predict", MODEL, export, "--out", scored)
    assert scored.read_bytes().endswith(b"mine\n")
    assert f"Wrote 2 records to {tmp_path / 'scored-2.csv'}" in printed
    assert pl.read_csv(tmp_path / "scored-2.csv").height == 2


def test_a_model_replaces_only_an_unchanged_model(export, tmp_path):
    folder, model = shutil.copytree(SAVED / "bo", tmp_path / "m"), crosstone.load(MODEL)
    model.save(folder)
    assert crosstone.load(folder).kind == model.kind
    for manifest in ('{"mine": 1}', '{"note": "mine",' + (folder / "model.json").read_text()[1:]):
        (folder / "model.json").write_text(manifest)
        with pytest.raises(CrosstoneError, match="something other than a model"):
            model.save(folder)
        with pytest.raises(CrosstoneError, match="something other than a model"):
            command("adapt", "absent.csv", "--out", folder)
        assert (folder / "model.json").read_text() == manifest


def test_the_example_replaces_only_itself(tmp_path):
    for _ in range(2):
        command("example", path := tmp_path / "example.csv")
    mine = append(path)
    with pytest.raises(CrosstoneError, match="already exists"):
        command("example", path)
    assert contents(tmp_path) == {"example.csv": mine}


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["run", "a.txt", "a-2.txt", "b.txt", "folder/inner"]), max_size=8))
def test_no_order_of_runs_and_edits_loses_an_edit(tmp_path_factory, steps):
    folder, mine = tmp_path_factory.mktemp("edits"), {}
    for number, step in enumerate([*steps, "run"]):
        if step == "run":
            paths = write(folder, f"run {number}")
        else:
            (folder / step).parent.mkdir(exist_ok=True)
            (folder / step).write_text(mine.setdefault(step, f"edit {number}"))
    assert {name: (folder / name).read_text() for name in mine} == mine
    assert paths["a.txt"].read_text() == f"run {number}"
    assert len(visible(folder)) == len(mine) + len(paths)


@pytest.fixture
def hold(monkeypatch):
    """Make a file as immovable as Excel does on Windows, after `grace` attempts on it."""
    replace = Path.replace

    def hold(path, grace):
        attempts = count()

        def refusing(source, destination):
            if path in (source, destination) and next(attempts) >= grace:
                raise PermissionError(errno.EACCES, "The file is in use", str(source))
            return replace(source, destination)

        monkeypatch.setattr(Path, "replace", refusing)

    return hold


@pytest.mark.parametrize("name", sorted(NAMES))
def test_a_file_that_is_held_open_leaves_the_folder_whole(out, february, hold, name):
    before = contents(out)
    hold(out / name, grace=0 if name in ("model", "state") else 2)
    with pytest.raises(CrosstoneError, match="close it") as error:
        february.save(out)
    assert str(error.value).startswith(f"Can't write {out / name}: ")
    assert contents(out) == before


def test_a_file_that_is_held_open_is_named_before_the_work(out, hold):
    hold(out / "reviews.xlsx", grace=0)
    with pytest.raises(CrosstoneError, match=r"reviews\.xlsx"):
        crosstone.analyze("absent.csv", out=out)


def killed_at_move(folder, move):
    """Run a job in a process that dies just before that move. False if it has fewer moves."""
    script = f"""
import itertools, os, pathlib
from crosstone.files import Outputs
replace, moves = pathlib.Path.replace, itertools.count()
pathlib.Path.replace = lambda *paths: os._exit(9) if next(moves) == {move} else replace(*paths)
outputs = Outputs({str(folder)!r}, "job", ["a.txt", "c.txt", "b.txt"])
with outputs.writing():
    for name in ["a.txt", "c.txt", "b.txt"]:
        with outputs.draft(name) as draft:
            draft.write_text("new")
"""
    code = subprocess.run([sys.executable, "-c", script]).returncode
    assert code in (0, 9)
    return bool(code)


def test_the_next_run_undoes_a_swap_that_was_killed_at_any_move(tmp_path):
    write(tmp_path, "old")
    before = contents(tmp_path)
    for move in count():
        if not killed_at_move(tmp_path, move):
            break
        assert list(tmp_path.glob(".*.partial"))
        Outputs(tmp_path, "another job", ["other.txt"]).check()
        assert contents(tmp_path) == before
    assert move > 8
    assert [(tmp_path / f"{name}.txt").read_text() for name in "abc"] == ["new"] * 3


def test_an_edit_made_after_a_kill_survives_the_undoing(tmp_path):
    write(tmp_path, "old")
    for move in count():
        assert killed_at_move(tmp_path, move)
        if (tmp_path / "c.txt").exists():
            break
    mine = append(tmp_path / "a.txt")
    assert write(tmp_path, "newer")["a.txt"].name == "a-2.txt"
    assert (tmp_path / "a.txt").read_bytes() == mine
    assert visible(tmp_path) == {"a.txt", "a-2.txt", "b.txt", "folder"}


def test_only_the_drafts_of_dead_runs_are_removed(out, february):
    (unlocked := out / ".reviews.csv.k3_x9q0z.partial").mkdir()
    (unlocked / "reviews.csv").write_text("unmasked")
    (mine := out / ".notes.partial" / "new").mkdir(parents=True)
    with replacing(out / "live.txt") as draft:
        draft.write_text("live")
        february.save(out)
    assert (out / "live.txt").read_text() == "live"
    assert list(out.glob(".*.partial")) == [mine.parent]


def test_runs_at_the_same_time_take_turns(tmp_path):
    def run(number):
        write(tmp_path, str(number))
        with replacing(tmp_path / f"own-{number % 2}") as draft:
            draft.touch()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(40)))
    assert visible(tmp_path) == {"a.txt", "b.txt", "folder", "own-0", "own-1"}
    assert len({(tmp_path / name).read_text() for name in ("a.txt", "b.txt", "folder/inner")}) == 1
    assert not list(tmp_path.glob(".*.partial"))


@posix_only
def test_new_outputs_get_the_folders_ordinary_permissions(january, tmp_path):
    if os.geteuid() == 0:
        os.chown(tmp_path, -1, 4321)
    tmp_path.chmod(0o2770)
    umask = os.umask(0o007)
    try:
        january.save(tmp_path)
        (tmp_path / "file").touch()
        (tmp_path / "folder").mkdir()
    finally:
        os.umask(umask)
    for path in tmp_path.rglob("*"):
        ordinary = tmp_path / ("folder" if path.is_dir() else "file")
        assert (mode(path), path.stat().st_gid) == (mode(ordinary), ordinary.stat().st_gid)


@posix_only
def test_a_replaced_output_keeps_its_permissions(out, february, export):
    predict_file(MODEL, export, out / "scored.csv")
    modes = {"scored.csv": 0o600, "reviews.csv": 0o640, "model": 0o700, "model/model.json": 0o600}
    group = 4321 if os.geteuid() == 0 else os.getegid()
    for name, bits in modes.items():
        os.chown(out / name, -1, group)
        (out / name).chmod(bits)
        os.utime(out / name, (0, 0))
    february.save(out)
    predict_file(MODEL, export, out / "scored.csv")
    assert {name: mode(out / name) for name in modes} == modes
    assert {(out / name).stat().st_gid for name in modes} == {group}
    assert all((out / name).stat().st_mtime for name in modes)


@linux_only
def test_a_default_acl_reaches_new_files_but_does_not_open_a_replaced_one(tmp_path):
    write(tmp_path, "old", ["a.txt"])
    # The owner, the user 4321, the group, the mask and others, as the kernel stores them.
    entries = [(1, 7, -1), (2, 4, 4321), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(tmp_path, "system.posix_acl_default", acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    paths = write(tmp_path, "new", ["a.txt", "b.txt"])
    has_acl = ["system.posix_acl_access" in os.listxattr(path) for path in paths.values()]
    assert has_acl == [False, True]


@linux_only
def test_names_that_are_not_utf8_work(export, tmp_path):
    name = os.fsdecode("café".encode("latin-1"))
    source, out = export.rename(tmp_path / f"{name}.csv"), tmp_path / name
    for _ in range(2):
        result = crosstone.analyze([source, pl.DataFrame(["Fine."])], model=MODEL, out=out)
        assert predict_file(out / "model", source, out / f"{name}.parquet").rows == 2
    assert result.reviews["file"][0] == "café.csv"
    assert "café.csv" in (out / "report.html").read_text(encoding="utf-8")
    assert visible(out) == NAMES | {f"{name}.parquet"}


@posix_only
@pytest.mark.parametrize(
    ("limit", "name"),
    [(10, "reviews.csv"), (1_000, "reviews.xlsx"), (6_000, "reviews.xlsx"), (500_000, "model")],
)
def test_a_full_disk_is_named_and_leaves_the_folder_whole(out, february, limit, name):
    import resource

    before, limits = contents(out), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(CrosstoneError) as error:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
        try:
            february.save(out)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert str(error.value) == f"Can't write {out / name}: {os.strerror(errno.EFBIG)}."
    assert contents(out) == before
