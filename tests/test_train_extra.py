"""Without the `train` extra, models load and score, and fitting says what to install."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import crosstone
from crosstone import ASM, CrosstoneError, SymAsym
from crosstone.extras import check_extra

FORMAT_1 = Path(__file__).parent / "model" / "format-1"
TEXTS = ["A gripping read.", "The plot drags.", "Superb battery.", "It broke in a week."]
LABELS = ["positive", "negative"] * 2
# As sitecustomize.py, this reaches child processes too.
HIDE = """
import sys
from importlib.machinery import PathFinder

class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {hidden} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
"""


@pytest.fixture
def run_without(tmp_path):
    def run(*arguments, hidden=("torch", "transformers", "gensim")):
        (tmp_path / "sitecustomize.py").write_text(HIDE.format(hidden=hidden))
        path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )

    return run


def test_every_method_is_described_and_its_fit_says_what_to_install(run_without):
    script = """
import json, pydoc, crosstone
from crosstone import ASM, SymAsym
from crosstone.methods import asm, symasym

def refusal(fit, *arguments):
    try:
        fit(*arguments)
    except crosstone.CrosstoneError as error:
        return str(error)

assert all("random_state" in pydoc.render_doc(thing) for thing in (crosstone, ASM, SymAsym))
methods = symasym.METHODS | asm.METHODS
# None for the texts: the advice comes before they are read.
found = {name: refusal(make().fit, None, None) for name, make in methods.items() if name != "bo"}
print(json.dumps(found | {"topics": refusal(asm.fit_topics, None)}))
"""
    done = run_without("-c", script)
    assert done.returncode == 0, done.stderr
    refusals = json.loads(done.stdout)
    assert {"symasym", "dann", "asm", "moe", "bert", "topics"} <= set(refusals)
    assert [n for n, said in refusals.items() if 'pip install ".[train]"' not in said] == []


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("adapt reviews.csv --source reviews.csv --method symasym --out out", "train"),
        ("bench symasym --data . --out out", "train"),
        ("bench asm --data . --out out", "bench,train"),
    ],
)
def test_a_command_says_what_to_install(run_without, example, tmp_path, command, extras):
    (tmp_path / "reviews.csv").write_bytes(example.read_bytes())
    done = run_without("-m", "crosstone", *command.split())
    assert done.returncode == 1
    assert done.stderr.rstrip().endswith(f'pip install ".[{extras}]"')
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_word_vectors_that_need_gensim_say_so(run_without, tmp_path):
    (tmp_path / "words.txt").write_text("good 1 2\n")
    script = "import crosstone; crosstone.ASM('words.txt').fit(['good', 'bad'], [1, 0])"
    assert "word vectors needs gensim" in run_without("-c", script, hidden=("gensim",)).stderr


@pytest.mark.parametrize(("python", "must_switch"), [((3, 13, 5), False), ((3, 14, 0), True)])
def test_the_advice_for_gensim_depends_on_the_python(monkeypatch, python, must_switch):
    with monkeypatch.context() as patch, pytest.raises(CrosstoneError) as refusal:
        patch.setitem(sys.modules, "gensim", None)
        patch.setattr(sys, "version_info", python)
        check_extra("train", "This", ["gensim"])
    assert ("Python 3.13 or older" in str(refusal.value)) == must_switch


def test_saved_models_of_every_kind_score_the_same(run_without, tmp_path):
    folders = [FORMAT_1 / name for name in ("symasym", "asm", "bo", "moe")]
    estimators = [
        SymAsym(settings={"steps": 5}),
        SymAsym(encoding="word-vectors", settings={"steps": 5}),
        SymAsym(encoding="fine-tuned", settings={"steps": 1, "batch_size": 4}),
        ASM(),
        ASM("contextual"),
    ]
    for number, estimator in enumerate(estimators):
        folders.append(tmp_path / str(number))
        estimator.fit(TEXTS, LABELS).save(folders[-1])
    script = (
        "import crosstone, json, sys\n"
        f"print(json.dumps([crosstone.load(f).predict_proba({TEXTS}).tolist()"
        " for f in sys.argv[1:]]))\n"
        "assert 'sklearn' not in sys.modules"
    )
    done = run_without("-c", script, *folders)
    assert done.returncode == 0, done.stderr
    for folder, found in zip(folders, json.loads(done.stdout), strict=True):
        np.testing.assert_allclose(found, crosstone.load(folder).predict_proba(TEXTS), atol=1e-6)
