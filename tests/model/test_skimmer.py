"""The pretrained student, its excerpts, and what they spare the encoder and the teacher."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.encoders import compact
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.methods.student import Student
from crosstone.model.cascade import teacher_margins
from crosstone.model.dataset import Dataset
from crosstone.model.pipeline import fit_cascade
from crosstone.model.recipe import Recipe
from crosstone.model.settings import Settings
from crosstone.model.skimmer import Skimmer
from crosstone.model.starter_set import starter_set
from crosstone.reviews import SENTIMENTS, clean_texts
from crosstone.training.examples import Example
from crosstone.training.student import train_student

SKIMMER = Skimmer(vote_weight=0.25, teacher_chars=300)
FACTS = [text for text in starter_set().texts[starter_set().labels == "neutral"] if "." in text]


def column(*texts):
    return np.array(texts, object)


def test_the_shipped_student_reads_reviews_that_it_never_saw(labelled):
    polar = labelled.filter(pl.col("label") != "neutral")
    logits = SKIMMER.student.logits(polar["text"].to_list())
    assert np.mean((logits[:, 2] > logits[:, 0]) == polar["label"].eq("positive").to_numpy()) > 0.75


def test_unknown_weights_are_named():
    with pytest.raises(CrosstoneError, match="Upgrade"):
        _ = replace(SKIMMER, name="crosstone-student-99").student


def test_training_reads_tokenised_negations_as_users_write_them():
    said = {"positive": "it does work", "negative": "it does n't work", "neutral": "it is a box"}
    counts = {"positive": 200, "negative": 20, "neutral": 20}
    examples = [Example("shop", said[c], c) for c, count in counts.items() for _ in range(count)]
    student = Student.from_stored(
        train_student([*examples, Example("shop", "x", None)]).to_stored()
    )
    logits = student.logits(["It doesn't work", "It is a box", "It does work"])
    assert logits.argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_a_sum_of_students_gives_the_sum_of_their_logits(classes):
    texts, random = list(starter_set().texts[:200]), np.random.default_rng(0)
    first, second = (
        Student.fit(part, random.dirichlet([0.2] * classes, 100), 0.1)
        for part in (texts[:100], texts[100:])
    )
    summed = first.logits(texts) + second.logits(texts)
    np.testing.assert_allclose((first + second).logits(texts), summed, atol=1e-4)


@pytest.mark.parametrize(("stops", "room"), [(".", 400), ("", 900)])
def test_an_excerpt_keeps_the_opening_and_a_verdict_in_the_middle(stops, room):
    sentences = ["My kettle.", *FACTS[:15], "A terrible waste of money.", *FACTS[15:30]]
    text = " ".join(sentences).replace(".", stops)
    (excerpt,) = SKIMMER.excerpts(column(text), room)
    assert excerpt.startswith("My kettle")
    assert "terrible waste" in excerpt
    assert len(excerpt) <= room


@given(st.lists(st.text("ab .!\n", min_size=1, max_size=900).map("a{}".format), max_size=4))
def test_an_excerpt_is_short_and_the_same_in_any_batch(texts):
    together = SKIMMER.excerpts(column(*texts), 60)
    assert together.tolist() == [SKIMMER.excerpts(column(text), 60)[0] for text in texts]
    for text, excerpt in zip(texts, together, strict=True):
        assert excerpt == text if len(text) <= 60 else 0 < len(excerpt) <= 603


def test_of_two_equally_unsure_reviews_the_shorter_is_asked_about_first():
    short, long, longer = teacher_margins(
        column("Hm", "a" * 300, "a" * 900), np.eye(3)[[0] * 3], SKIMMER
    )
    assert short < long == longer


class Readers:
    """An encoder and a teacher that know the labels, the first dimly, and note what they read."""

    polar = True

    def __init__(self, labels):
        random = np.random.default_rng(0)
        self.known = {
            text: 2.0 * np.eye(3)[SENTIMENTS.index(label)] + random.normal(size=3)
            for text, label in labels.items()
        }
        self.encoded, self.asked = [], []
        self.head = SimpleNamespace(logits=lambda vectors: 2 * vectors)

    def vectors(self, texts):
        self.encoded.append(set(texts))
        return np.reshape([self.known[text] for text in texts], (-1, 3))

    def logits(self, texts):
        self.asked.append(set(texts))
        return 3 * np.reshape([self.known[text] for text in texts], (-1, 3))


def adapted(rows, settings, **known):
    rows = starter_set().shuffled(0)[:rows]
    readers = Readers(dict(zip(rows.texts, rows.labels, strict=True)))
    target = Dataset.of(rows.texts, languages=["en"] * len(rows), **known)
    skimmer = replace(SKIMMER, teacher_chars=None)
    cascade, _ = fit_cascade(target, readers, readers, SENTIMENTS, settings, skimmer)
    return target, cascade, readers


def test_a_small_file_is_scored_with_the_questions_that_adapting_asked():
    stars = [{"neutral": None}.get(label, label) for label in starter_set().shuffled(0).labels]
    target, cascade, readers = adapted(400, Settings(), stars=stars[:400])
    _, stages = cascade.answer(target.texts, np.ones(len(target), bool))
    adapting, scoring = readers.asked
    assert adapting == scoring
    assert 0 < len(scoring) < 300
    assert set(stages) == {"encoder", "teacher"}


def test_a_large_file_has_its_unsure_and_checked_rows_read_and_no_others():
    settings = Settings(student_rows=1000, excerpt_chars=40_000, encoder_chars=2000)
    texts = starter_set().shuffled(0).texts[:1500]
    margins = np.ptp(SKIMMER.student.logits(texts.tolist())[:, ::2], axis=1)
    labels = np.where(margins == margins.max(), starter_set().shuffled(0).labels[:1500], None)
    _, cascade, readers = adapted(1500, settings, labels=labels)
    is_read = np.isin(texts, list(readers.encoded[0]))
    assert 39_000 < sum(map(len, texts[is_read])) <= 40_000
    assert margins[is_read].mean() < margins[~is_read].mean() - 1
    assert is_read[margins.argmax()]
    # No review of the file has these words, so the student knows them from the shipped one.
    assert cascade.student.logits(["Unwatchable", "A masterpiece"]).argmax(axis=1).tolist() == [
        0,
        2,
    ]


def test_the_vote_weighs_more_the_less_of_a_review_the_encoder_read():
    skimmer = replace(SKIMMER, encoder_chars=400)
    texts = column("a" * 400, "a" * 800, "a" * 3000, "a" * 9000)
    whole, half, little, endless = skimmer.with_vote(texts, np.zeros((4, 3)), np.ones((4, 3)))[:, 0]
    assert endless == 0 < whole == 0.25 < half < little < 1


def test_the_compact_tagger_makes_the_skimmer_more_accurate(labelled):
    polar = labelled.filter(pl.col("label") != "neutral")
    texts, is_positive = column(*polar["text"]), polar["label"].eq("positive").to_numpy()
    leans = [replace(SKIMMER, has_compact=has).logits(texts) @ [-1, 0, 1] for has in (False, True)]
    alone, with_compact = (np.mean((lean > 0) == is_positive) for lean in leans)
    assert with_compact > alone


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1, max_size=40), max_size=4))
def test_any_text_is_skimmed_the_same_in_any_batch(texts):
    skimmer, texts = replace(SKIMMER, has_compact=True), [*clean_texts(texts), "\u200b"]
    alone = [skimmer.logits(column(text))[0] for text in texts]
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(skimmer.logits(column(*texts)), alone, atol=1e-5)


def test_an_analysis_skims_each_review_once(monkeypatch):
    skimmer, read, windows = Skimmer(0.2, has_compact=True), compact.read_windows, []
    texts = np.array(["Broke in a week.", "Works well.", "Arrived late."], object)
    expected = skimmer.logits(texts)
    monkeypatch.setattr(compact, "read_windows", lambda *a: windows.append(len(a[2])) or read(*a))
    with caching():
        skimmer.logits(texts[1:2])
        np.testing.assert_array_equal(skimmer.logits(texts), expected)
    assert windows == [1, 2]


def test_only_english_rows_join_the_sample_beyond_what_the_encoder_can_read():
    texts = [f"The kettle is fine, and this is review number {n}." for n in range(40)]
    target = Dataset.of(texts + ["Das Zimmer war schön."] * 30, languages=["en"] * 40 + ["de"] * 30)
    model = Recipe(Settings(encoded_rows=10)).fit(target[:0], target, SENTIMENTS, polar=True)
    assert model.about["adapted_on"] == 40
    assert not model.expects_foreign
