"""What the estimators accept, and how they refuse the rest."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone import ASM, CrosstoneError, SymAsym
from crosstone.methods.asm import METHODS
from crosstone.methods.estimator import Estimator, seed_of
from crosstone.methods.fitted import Model

TEXTS = ["good bed", "bad bed", "good lid", "bad lid"]
LABELS = [1, 0, 1, 0]
DOMAINS = ["hotels", "hotels", "kitchen", "kitchen"]


class LastClassIfGood(Model):
    kind = "toy"
    _to_stored = _from_stored = None

    def _probabilities(self, texts):
        return np.eye(len(self.classes))[[-1 if "good" in text else 0 for text in texts]]


class Toy(Estimator):
    learns_from = ("aspects", "implicit", "unlabelled")

    def _fit(self, task):
        self.task_ = task
        return LastClassIfGood(task.classes)


@pytest.fixture(scope="module")
def toy():
    return Toy().fit(TEXTS, LABELS)


@pytest.mark.parametrize("blank", ["", "  ", None, np.nan, pd.NA])
def test_an_unscored_text_counts_as_a_mistake(toy, blank):
    assert toy.score([*TEXTS[:3], blank], LABELS) == 0.75
    assert toy.score([*TEXTS[:3], blank], LABELS, sample_weight=[1, 1, 1, 2]) == 0.6
    assert toy.score([blank], [0]) == 0


@pytest.mark.parametrize(
    "labels",
    [[1, 0, 0, None], [5, 1, 2, np.nan], ["Pos", "NEG", "neg", ""], [True, False, 0, None]],
)
def test_labels_are_read_for_scoring_as_they_are_for_fitting(toy, labels):
    assert toy.score(TEXTS, labels) == pytest.approx(2 / 3)


def test_a_class_that_was_never_learned_is_a_mistake_and_none_learned_is_refused():
    model = Toy().fit(TEXTS, ["tip", "bug", "tip", "bug"])
    assert model.score(TEXTS, ["tip", "bug", "tip", "spam"]) == 0.75
    with pytest.raises(CrosstoneError, match="No label in `y`"):
        model.score(TEXTS, LABELS)


@pytest.mark.parametrize(
    "texts",
    [
        ("good", None),
        iter(["good", np.float32("nan")]),
        {"a": "good", "b": pd.NaT}.values(),
        np.array(["good", ""]),
        pd.Series(["good", None], dtype="string"),
        pd.DataFrame({"text": ["good", np.nan]}),
        pl.DataFrame({"text": ["good", None]}),
    ],
)
def test_any_ordered_column_is_scored(toy, texts):
    assert list(toy.predict(texts)) == [1, None]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("good", "not one string"),
        (b"good", "not of the type bytes"),
        ({"review": "good"}, "not of the type dict"),
        ({"good", "bad"}, "not of the type set"),
        (None, "not of the type NoneType"),
        (np.array("good"), "must be a list"),
        (pd.DataFrame({"a": ["good"], "b": ["bad"]}), "2 columns"),
        (["good", b"bad"], "position 1. Decode bytes"),
        (["good", "bad", 5], r"5 \(int\) at position 2"),
        ([["good", "bed"]], "position 0"),
        ([{"text": "good"}], "position 0"),
    ],
)
def test_what_is_not_text_is_refused(toy, texts, message):
    for call in (toy.predict, toy.model_.predict_proba, lambda texts: Toy().fit(texts, LABELS)):
        with pytest.raises(CrosstoneError, match=message):
            call(texts)


@pytest.mark.parametrize(
    "flags",
    [
        [True, np.False_, None, np.True_],
        [1, 0, None, 1],
        pd.Series([1, 0, None, 1]),
        pd.Series([True, False, None, True], dtype="boolean"),
        pl.Series([True, False, None, True]),
    ],
)
def test_every_kind_of_boolean_is_a_flag(flags):
    assert Toy().fit(TEXTS, LABELS, implicit=flags).task_.implicit == [True, False, None, True]


def test_aspects_and_domains_may_be_codes_with_gaps():
    codes = pd.Series([1, 2, None, 1], dtype="Int64")
    task = Toy().fit(TEXTS, LABELS, codes, aspects=codes, unlabelled={2: ["more"]}).task_
    assert task.aspects == ["1", "2", None, "1"]
    assert task.domains.tolist() == ["1", "2", "source", "1"]
    assert task.unlabelled == {"2": ["more"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"implicit": [True, "no", None, None]}, "`implicit` has 'no' .* at position 1"),
        ({"implicit": [0, 1, 2, 0]}, "position 2"),
        ({"implicit": True}, "`implicit` must be a list"),
        ({"aspects": ["bed", ["bed", "room"], None, None]}, "`aspects` has .* at position 1"),
        ({"aspects": "room"}, "`aspects` must be a list"),
        ({"domains": "book"}, "`domains` must be a list"),
        ({"target": {"a": "good"}}, "`target` must be a list"),
        ({"unlabelled": ["more"]}, "maps a source domain"),
        ({"unlabelled": {"hotel": ["more"]}}, "'hotel', which is no source's.*'hotels'"),
        ({"unlabelled": {"hotels": "more"}}, "not one string"),
    ],
)
def test_an_argument_that_would_be_ignored_is_refused(arguments, message):
    with pytest.raises(CrosstoneError, match=message):
        Toy().fit(TEXTS, LABELS, **{"domains": DOMAINS} | arguments)


@pytest.mark.parametrize(
    ("estimator", "arguments", "message"),
    [
        (SymAsym(), {"unlabelled": {"hotels": ["more"]}}, "doesn't learn from `unlabelled`"),
        (ASM(), {"aspects": ["bed"] * 4}, "doesn't learn from `aspects`"),
        (METHODS["bo"](), {"implicit": [False] * 4}, "doesn't learn from `implicit`"),
        (SymAsym(search="no"), {}, "`search` must be True or False"),
        (SymAsym(settings={"shift_aware": "no"}), {}, "`shift_aware` must be True or False"),
        (SymAsym(variant="pooled", settings={"target_shares": (1, 9)}), {}, "has no effect"),
        (SymAsym(random_state="seven"), {}, "`random_state` must be"),
        (ASM("trained", encoder="another"), {}, "`encoder` is used only"),
    ],
)
def test_a_method_refuses_what_it_does_not_use(estimator, arguments, message):
    with pytest.raises(CrosstoneError, match=message):
        estimator.fit(TEXTS, LABELS, DOMAINS, **arguments)


def test_an_argument_that_holds_nothing_counts_as_left_out(monkeypatch):
    monkeypatch.setattr(Toy, "learns_from", ())
    model = Toy().fit(TEXTS, LABELS, aspects=[None] * 4, implicit=[np.nan] * 4, unlabelled={})
    assert model.score(TEXTS, LABELS) == 1


@given(st.integers(0, 2**32 - 1))
def test_a_whole_number_is_its_own_seed_and_a_generator_gives_one(number):
    assert seed_of(number) == seed_of(np.int64(number)) == number
    assert seed_of(np.random.default_rng(number)) == seed_of(number, drawn=True)
