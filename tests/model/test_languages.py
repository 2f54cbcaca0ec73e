"""Other languages, with the real models. All texts and labels here are model-written."""

from itertools import product

import numpy as np
import pytest

import crosstone
from crosstone.encoders import hub, runtime
from crosstone.model.dataset import Dataset
from crosstone.model.recipe import Recipe
from crosstone.model.settings import Settings
from crosstone.reviews import SENTIMENTS

ENGLISH = ["The room was lovely.", "The staff were rude.", "We stayed for two nights."]
GERMAN = [
    f"{thing} war {verdict}."
    for thing, verdict in product(
        ("Das Buch", "Der Film", "Die Lieferung", "Das Frühstück", "Die Bedienung", "Das Zimmer"),
        ("wirklich schön", "leider sehr schlecht", "ganz ausgezeichnet", "eine Enttäuschung"),
    )
]
WORDS = {
    **dict.fromkeys(["Schlecht", "Pessimo", "Nul", "Berbat", "ужасно", "Sangat buruk"], "negative"),
    **dict.fromkeys(["Prima", "Ottimo", "Geweldig", "Parfait"], "positive"),
}
TYPOS_AND_NAMES = ["Terible", "Stellar", "Tasteless", "baaad", "Rahul", "Kowalski", "José", "nyc"]
ROMANISED = [
    "Bahut bekar product hai, paisa barbaad",
    "Good nahi hai ye product",
    "Mujhe ye hotel bahut pasand aaya, staff bhi helpful tha",
    "El akl kan wehesh awy w el khedma zeft",
    "Ochen plokho, ne rekomenduyu",
]


def adapt(texts):
    return Recipe(Settings()).adapt(Dataset.of([]), Dataset.of(texts), SENTIMENTS)


@pytest.fixture(scope="module")
def english():
    return adapt(ENGLISH)


@pytest.fixture
def unavailable(monkeypatch):
    """Make some models impossible to get. Returns the names of those that were wanted."""

    def remove(*names):
        wanted = []

        def refusing(get):
            def guarded(model, *rest):
                if (name := getattr(model, "name", model)) in names:
                    wanted.append(name)
                    raise crosstone.CrosstoneError(f"Can't download the model {name}.")
                return get(model, *rest)

            return guarded

        for module in ("frozen", "teacher"):
            monkeypatch.setattr(f"crosstone.encoders.{module}.resolve", refusing(hub.resolve))
            monkeypatch.setattr(f"crosstone.encoders.{module}.network", refusing(runtime.network))
        return wanted

    return remove


def test_a_plain_word_is_read_as_a_stray_in_an_english_file(english):
    assert dict(zip(WORDS, english.predict(list(WORDS)), strict=True)) == WORDS


def test_short_english_stays_english(english):
    frame = english.scores(["Superb pasta", "Nice pizza, nice vino", "wrost app"]).frame()
    assert frame["language"].to_list() == ["en"] * 3


def test_typos_names_and_romanised_text_cost_no_download(unavailable):
    wanted = unavailable(hub.MULTILINGUAL_ENCODER, hub.MULTILINGUAL_TEACHER)
    many = [f"{text}{'!' * marks}" for text in TYPOS_AND_NAMES[:6] for marks in range(5)]
    texts = [*ENGLISH, *TYPOS_AND_NAMES, *many, *ROMANISED, GERMAN[1]]
    assert not np.isnan(adapt(texts).predict_proba(texts)).any()
    assert not wanted


def test_a_file_with_foreign_reviews_has_every_doubtful_word_read():
    model = adapt([*ENGLISH, "Номер был грязный, а персонал грубый."])
    assert model.predict(["Okropne", "Kecewa", "Terible"]).tolist() == ["negative"] * 3


def test_romanised_text_is_unsure(english):
    frame = english.scores(ROMANISED).frame()
    assert frame["confidence"].max() < 0.5
    assert set(frame["language"]) == {"und"}


def test_enough_german_reviews_get_the_rater_and_keep_it_when_saved(tmp_path, unavailable):
    model = adapt(GERMAN).with_every_stage()
    expected = {
        "Ich habe das Buch nach zwanzig Seiten weggelegt.": "negative",
        "Ik heb het boek in één adem uitgelezen, een echte aanrader.": "positive",
        "Furchtbar": "negative",
        "Klasse": "positive",
    }
    texts = list(expected)
    assert model.predict(texts).tolist() == list(expected.values())
    model.save(tmp_path / "model")
    loaded = crosstone.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba(texts), model.predict_proba(texts), atol=1e-6)

    unavailable(hub.MULTILINGUAL_TEACHER)
    notes = crosstone.load(tmp_path / "model").scores([ENGLISH[0], GERMAN[0]]).notes
    assert notes[0] is None
    assert hub.MULTILINGUAL_TEACHER in notes[1]


def test_a_plain_fact_is_neutral_in_a_file_of_long_reviews():
    model = adapt([text + " Ich war am Wochenende dort." * 14 for text in GERMAN])
    model.prior = None
    facts = ["Das Paket kam am Dienstag an.", "Das Hotel hat vier Etagen."]
    assert model.predict(facts).tolist() == ["neutral"] * 2


def test_adaptation_goes_on_without_the_rater(unavailable, caplog):
    unavailable(hub.MULTILINGUAL_TEACHER)
    assert adapt(GERMAN).predict(GERMAN[:2]).tolist() == ["positive", "negative"]
    assert hub.MULTILINGUAL_TEACHER in caplog.text
