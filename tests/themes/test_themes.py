"""Themes on model-written reviews of a boat hire, a trade that no corpus or lexicon here has."""

import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosstone.encoders.cache import caching
from crosstone.insights.aspects import AspectModel, fit_aspects, with_new_themes
from crosstone.insights.themes.phrases import phrases, said_to_be_absent
from crosstone.insights.themes.words import Bags, stems
from crosstone.reviews import Overrides, read_reviews
from crosstone.storage import read_stored, write_stored

SAID = {
    "engine": [
        "The engine stalled in the middle of the lake.",
        "Our engine kept stalling at every lock.",
        "Engine stalled twice and we drifted into the reeds.",
        "Quillwater gave us a boat whose engine stalled all day.",
        "The motor cut out and stalled after ten minutes.",
        "Why does the engine keep stalling?",
        "Engine stalls whenever you slow down, Mr Okonjo just shrugged.",
    ],
    "deposit": [
        "My deposit was never returned.",
        "Still waiting for Quillwater to return our deposit.",
        "They kept the deposit for no reason.",
        "Six weeks on and the deposit has not been returned.",
        "When will my deposit be returned?",
        "Mr Okonjo refused to give our deposit back.",
    ],
    "jackets": [
        "The life jackets were mouldy.",
        "Mouldy life jackets that nobody would wear.",
        "Life jackets were damp and mouldy.",
        "Our life jackets at Quillwater stank of mould.",
        "Mr Okonjo handed us mouldy life jackets.",
    ],
    "canopy": [
        "Please add a canopy for shade.",
        "You should add a sun canopy to the boats.",
        "It would be great if the boats had a canopy.",
        "I wish Quillwater would add a canopy.",
    ],
    "scenery": [
        "The scenery was beautiful.",
        "Stunning scenery along the river.",
        "Beautiful scenery all the way with Quillwater.",
        "We loved the scenery.",
    ],
    "verdict": [
        "Worst company ever.",
        "Quillwater is terrible.",
        "I hate Quillwater.",
        "Awful, never again!",
        "Total rubbish, avoid Quillwater.",
        "So disappointed with Quillwater.",
    ],
}
LATER = [
    "The toilet was blocked.",
    "Blocked toilet from the first day.",
    "Our toilet kept blocking and would not flush.",
    "The toilet on board was blocked all weekend.",
]


def reviews(texts):
    return pl.DataFrame({"text": texts}, {"text": pl.String})


BOATS = reviews([text for texts in SAID.values() for text in texts])


def themes_of(model, texts):
    """For each text, its (kind, theme) pairs."""
    opinions = model.opinions(reviews(texts)).drop_nulls("theme")
    return [set(opinions.filter(record=i + 1)["kind", "theme"].rows()) for i in range(len(texts))]


@pytest.fixture(scope="module", autouse=True)
def _encode_each_text_once():
    with caching():
        yield


@pytest.fixture(scope="module")
def boats(_encode_each_text_once):
    return fit_aspects(BOATS)


@pytest.mark.parametrize(
    ("subject", "kind", "name"),
    [
        ("engine", "complaint", "engine.* stall"),
        ("deposit", "complaint", "deposit"),
        ("jackets", "complaint", "mouldy"),
        ("canopy", "request", "canopy"),
        ("scenery", "praise", "scenery"),
    ],
)
def test_each_problem_is_one_theme_in_the_reviewers_words(boats, subject, kind, name):
    found = themes_of(boats, SAID[subject])
    ((found_kind, theme),) = set().union(*found)
    assert found_kind == kind
    assert re.search(name, theme.lower())
    assert len(theme.split()) <= 6
    assert sum(map(bool, found)) >= len(found) - 1


def test_a_ticket_put_as_a_question_is_a_complaint(boats):
    statement, question = themes_of(boats, ["The engine stalled.", "Why does my engine stall?"])
    assert question == statement != set()


def test_bare_verdicts_and_the_companys_name_make_no_theme(boats):
    assert not set().union(*themes_of(boats, SAID["verdict"]))
    assert boats.opinions(reviews(SAID["verdict"])).filter(kind="complaint")["vague"].all()


def test_every_theme_sits_under_one_aspect(boats):
    placed = boats.opinions(BOATS).drop_nulls("theme").select("theme", "aspect").unique()
    assert placed["theme"].is_unique().all()
    assert set(placed["aspect"]) <= set(boats.discovered)


def test_a_saved_model_assigns_the_same_themes_and_names_nobody(boats, tmp_path):
    write_stored(boats.to_stored(), tmp_path / "model")
    loaded = AspectModel.from_stored(read_stored(tmp_path / "model"))
    assert loaded.opinions(BOATS).equals(boats.opinions(BOATS))
    saved = b"".join(path.read_bytes() for path in (tmp_path / "model").iterdir()).lower()
    assert not re.search(b"okonjo|quillwater|reeds", saved)


def test_neither_the_order_of_the_file_nor_the_seed_changes_the_themes(boats):
    assert fit_aspects(BOATS.reverse(), seed=7).themes.table.equals(boats.themes.table)


def test_a_later_file_keeps_the_themes_and_adds_its_own(boats):
    later = with_new_themes(boats, reviews([*SAID["engine"], *LATER]), "balanced")
    assert later.names == boats.names
    assert themes_of(later, SAID["engine"]) == themes_of(boats, SAID["engine"])
    (added,) = set(later.themes.table["theme"]) - set(boats.themes.table["theme"]) - {None}
    assert "toilet" in added.lower()
    assert later.themes.table.filter(theme=added)["aspect"].to_list() != ["other"]


def test_what_had_no_name_last_time_can_get_one(boats):
    is_engine = pl.col("theme").str.contains("(?i)engine")
    table = boats.themes.table.with_columns(pl.when(~is_engine).then(pl.col("theme", "aspect")))
    unnamed = replace(boats, themes=replace(boats.themes, table=table))
    later = with_new_themes(unnamed, BOATS, "balanced")
    assert themes_of(later, SAID["engine"]) == themes_of(boats, SAID["engine"])


def test_each_question_of_a_survey_has_its_own_themes():
    improve = ["The search", "the search", "Search results", "Search", "Nothing", "nothing really"]
    liked = ["The maps", "maps", "The offline maps", "Clear maps", "The search", "The price"]
    columns = {"What should we improve?": improve, "What do you like most?": liked}
    fields = read_reviews(pl.DataFrame(columns)).fields
    opinions = fit_aspects(fields).opinions(fields)
    themed = opinions.drop_nulls("theme").select(
        "question", "kind", pl.col("theme").str.to_lowercase().str.extract("(search|maps)")
    )
    assert set(themed.rows()) == {
        ("What should we improve?", "complaint", "search"),
        ("What do you like most?", "praise", "maps"),
    }
    assert opinions.filter(kind="complaint")["record"].max() == 4


def test_short_answers_on_one_thing_are_one_theme():
    search = ["the search", "Search", "search function", "Search results are irrelevant"]
    answers = [*search, "price", "Too expensive"] * 6
    columns = {"What should we improve?": answers, "Why?": [f"Reason {i}" for i in range(36)]}
    fields = read_reviews(pl.DataFrame(columns), Overrides(text=list(columns))).fields
    opinions = fit_aspects(fields).opinions(fields).filter(pl.col("quote").is_in(search))
    themed = opinions.drop_nulls("theme")
    assert (themed["theme"].n_unique(), themed["record"].n_unique()) == (1, 24)


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("There was no hot water.", ["hot", "water"]),
        ("They didn t have any rooms", ["rooms"]),
        ("A lack of towels", ["towels"]),
        ("The wifi didn't work", []),
        ("Nobody was at the desk", []),
    ],
)
def test_what_a_clause_says_is_absent(text, absent):
    assert said_to_be_absent(text) == absent


@pytest.mark.parametrize(("absences", "says_none"), [(3, False), (12, True)])
def test_a_name_says_there_is_none_only_if_many_members_do(absences, says_none):
    faults = "bland stale cold greasy sparse burnt soggy salty late rubbery".split()  # noqa: SIM905
    texts = [f"The breakfast was {fault}." for fault in faults]
    texts += [f"No breakfast{'!' * marks}" for marks in range(1, absences + 1)]
    model = fit_aspects(reviews([*BOATS["text"], *texts]))
    ((_, name),) = themes_of(model, ["No breakfast!"])[0]
    assert "breakfast" in name.lower()
    assert name.startswith("No ") == says_none


def test_themes_are_found_in_other_languages():
    noisy = [
        "La habitación era muy ruidosa.",
        "Habitación ruidosa, no pudimos dormir.",
        "Una habitación demasiado ruidosa por la noche.",
        "Nuestra habitación era ruidosa todo el tiempo.",
    ]
    cold = [
        "El desayuno estaba frío.",
        "Nos sirvieron el desayuno frío.",
        "El desayuno siempre estaba frío y malo.",
        "Otra vez el desayuno estaba completamente frío.",
    ]
    fields = reviews([*noisy, *cold]).with_columns(language=pl.lit("es"))
    opinions = fit_aspects(fields).opinions(fields).drop_nulls("theme")
    names = opinions.group_by(is_cold=pl.col("record") > 4).agg(pl.col("theme").unique())
    (of_noise,), (of_breakfast,) = names.sort("is_cold")["theme"].to_list()
    assert "ruidosa" in of_noise.lower()
    assert "desayuno" in of_breakfast.lower()


def test_estimates_assign_the_themes_of_a_very_large_file(boats):
    stored = fit_aspects(BOATS, effort="fast", file_chars=10**9).to_stored()
    model, texts = AspectModel.from_stored(stored), ["The life jackets were mouldy again.", *LATER]
    assert themes_of(model, texts) == themes_of(boats, texts) != [set()] * len(texts)

    # The size of the file at hand decides how it is read, and its new themes are estimated too.
    later = with_new_themes(model, reviews(LATER), "fast", file_chars=10**9)
    (((_, theme),),) = themes_of(later, ["The toilet was blocked again."])
    assert "toilet" in theme.lower()
    assert with_new_themes(model, reviews(LATER), "fast").least_doubt is None


@pytest.mark.parametrize(
    "words",
    [
        "delay delays delayed",
        "noise noises noisy",
        "smell smelly smelled",
        "lag lags lagging",
        "battery batteries",
        "glass glasses",
        "crash crashes crashing",
        "charge charges charged",
    ],
)
def test_the_forms_of_a_word_count_as_one(words):
    assert len(set(stems(words))) == 1


@given(
    st.lists(st.text("leaks ing'-é1.房间"), max_size=5), st.lists(st.text("leaks 房间"), max_size=3)
)
def test_bags_find_the_stems_that_each_text_has(texts, words):
    found = Bags(pl.Series(texts, dtype=pl.String)).hold_stems([[word] for word in words])
    expected = [[bool({*stems(text)} & {*stems(word)}) for word in words] for text in texts]
    assert found.tolist() == expected


WORDS = "the shower was not never no very hot water it work up of and"


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
def test_a_phrase_never_drops_the_negation_before_it(words):
    for phrase in phrases(f"never {words}", is_foreign=False):
        assert phrase.text.startswith("never")
