"""What each correction does to an analysis, and that it can be undone."""

import json

import polars as pl
import pytest
from correction_aids import BED, DIRT, WIFI, complaints, counts, inside, records, theme_of
from hypothesis import given, settings
from hypothesis import strategies as st

import crosstone
from crosstone import Correction, CrosstoneError


def test_a_new_name_is_everywhere_and_the_first_analysis_stays(first, names):
    done = first.correct(
        Correction("rename", names["wifi"].upper(), "<Slow> internet", "complaint")
    )
    assert records(done, "<Slow> internet") == records(first, names["wifi"])
    assert not records(done, names["wifi"])
    assert "<Slow> internet" in [theme["theme"] for theme in done.summary["themes"]]
    listing = done.reviews["themes"].str.contains("<Slow> internet", literal=True)
    assert listing.sum() == len(records(first, names["wifi"]))
    assert "&lt;Slow&gt; internet" in done.page
    assert "<Slow>" not in done.page
    assert (counts(first), counts(done)) == ((0, 0), (1, 0))


def test_a_merged_theme_counts_each_review_once_under_one_aspect(first, names):
    done = first.correct(Correction("merge", names["bed"], names["dirt"], "complaint"))
    both = records(first, names["bed"]) | records(first, names["dirt"])
    row = done.themes.filter(theme=names["dirt"], kind="complaint")
    assert row["reviews"].to_list() == [len(both)]
    assert set(inside(done, names["dirt"])["aspect"]) == set(inside(first, names["dirt"])["aspect"])


def test_a_removed_themes_complaints_stay_complaints_of_no_theme(first, names):
    done = first.correct(Correction("remove", names["dirt"], kind="complaint"))
    assert names["dirt"] not in done.themes.filter(kind="complaint")["theme"]
    assert complaints(done) == complaints(first)
    assert done.aspects.equals(first.aspects)
    before, after = (each.summary["coverage"][0]["complaints_unthemed"] for each in (first, done))
    assert after >= before + len(records(first, names["dirt"]))


def test_an_added_theme_gathers_what_is_nearer_to_it(first):
    done = first.correct(
        Correction("add", "Mould", examples=["Black mould all round the shower tray."])
    )
    quotes = inside(done, "Mould")["quote"].str.to_lowercase()
    assert quotes.n_unique() > 1
    assert quotes.str.contains("mould").mean() >= 0.6
    assert counts(done) == (1, 0)


def test_a_quote_moves_to_a_theme_or_to_none(first, names):
    moved = first.correct(Correction("move", quote="slow upstairs", to=names["bed"]))
    assert theme_of(moved, WIFI) == names["bed"]
    assert moved.corrections[0].quote == WIFI
    assert set(moved.opinions.filter(quote=WIFI)["aspect"]) == set(
        inside(first, names["bed"])["aspect"]
    )
    assert records(moved, names["dirt"]) == records(first, names["dirt"])
    nowhere = moved.correct(Correction("move", quote=WIFI))
    assert theme_of(nowhere, WIFI) is None
    assert complaints(nowhere) == complaints(first)


def test_near_identical_quotes_follow_a_tone_and_their_opposites_do_not(example_model):
    texts = ["The room was tiny.", "Our room was very tiny!", "The room was filthy."]
    texts += ["The staff were rude.", "The staff were not rude."]
    before = crosstone.analyze(texts, model=example_model)
    after = before.correct(
        Correction("tone", quote=texts[0], to="mention"),
        Correction("tone", quote=texts[3], to="request"),
    )
    kinds = dict(after.opinions.select("record", "kind").rows())
    assert [kinds[record] for record in (1, 2, 3, 4)] == [
        "mention",
        "mention",
        "complaint",
        "request",
    ]
    assert after.opinions.filter(record=5).equals(before.opinions.filter(record=5))


def test_a_flipped_quote_finds_a_theme_of_its_new_kind(first):
    quote = "breakfast was lukewarm"
    done = first.correct(Correction("tone", quote=quote, to="Praise"))
    rows = done.opinions.filter(quote=quote)
    assert set(rows.select("kind", "sentiment").rows()) == {("praise", "positive")}
    praised = inside(first, theme_of(done, quote), "praise")["quote"]
    assert praised.str.contains("(?i)breakfast").mean() > 0.5


def test_labels_count_as_a_file_of_labels_does(first, example, example_model):
    flipped = pl.when(pl.col("predicted") == "negative").then(pl.lit("positive"))
    answers = first.to_check.with_columns(label=flipped.otherwise(pl.lit("negative")))
    rows = answers.select("record", "label").rows()
    done = first.correct(*(Correction("label", record=record, to=label) for record, label in rows))
    by_file = crosstone.analyze(example, model=example_model, labels=answers)
    assert done.reviews.select("sentiment", "note").equals(
        by_file.reviews.select("sentiment", "note")
    )
    for figure in ("shares", "expected_accuracy"):
        assert done.summary[figure] == by_file.summary[figure] != first.summary[figure]
    assert done.to_check.equals(answers)


def test_what_matches_nothing_is_counted_and_named(first, names, caplog):
    done = first.correct(
        Correction("remove", "Unicorns"),
        Correction("merge", names["bed"], "Unicorns", "complaint"),
        Correction("tone", quote="The giraffe was late", to="praise"),
        Correction("move", quote="the", to=names["bed"]),
        Correction("label", record=9_999, to="positive"),
        Correction("label", record=1, to="postive"),
        Correction("add", "Quantum chromodynamics"),
    )
    assert counts(done) == (0, 7)
    assert done.opinions.equals(first.opinions)
    assert done.summary["corrections"]["matched_nothing"][0] == {
        "number": 1,
        "correction": 'remove "Unicorns"',
        "why": 'there is no theme "Unicorns"',
    }
    assert caplog.text.count("Nothing matches") == 7


def test_a_theme_that_gathers_nothing_says_why(first, names):
    def problem(name, *examples):
        return first.correct(Correction("add", name, examples=examples)).outcomes[-1].problem

    assert problem("Quantum chromodynamics").endswith("needs example quotes")
    assert problem("Quantum chromodynamics", "The gluons are confined").endswith("its examples")
    assert f'nearer to the theme "{names["wifi"]}"' in problem("Wifi router in the cellar")


def test_a_name_of_two_kinds_needs_its_kind(first, names):
    praise = first.findings.liked["theme"][0]
    twice = first.correct(Correction("rename", praise, names["bed"], "praise"))
    assert "give its kind" in twice.correct(Correction("remove", names["bed"])).outcomes[-1].problem


def test_a_survey_is_corrected_one_question_at_a_time(example_model, names):
    survey = pl.DataFrame(
        {
            "What could we improve?": [WIFI, DIRT, BED] * 4,
            "Is there anything else you would like to tell us?": [DIRT, BED, WIFI] * 4,
        }
    )
    before = crosstone.analyze(survey, model=example_model, text=survey.columns)
    asked, other = survey.columns
    name = theme_of(before, WIFI)
    after = before.correct(
        Correction("rename", name, "Internet", "complaint", asked),
        Correction("rename", "Internet", "Broadband", "complaint", asked),
    )
    themed = after.opinions.filter(quote=WIFI).drop_nulls("theme")
    assert dict(themed.select("question", "theme").rows()) == {asked: "Broadband", other: name}


@settings(max_examples=8)
@given(data=st.data())
def test_any_corrections_leave_sound_tables_and_can_be_undone(first, names, data):
    name, quote = st.sampled_from([*names.values(), "New"]), st.sampled_from([DIRT, WIFI, BED])
    any_correction = st.one_of(
        st.builds(Correction, st.sampled_from(["rename", "merge"]), name, name),
        st.builds(Correction, st.just("remove"), name),
        st.builds(Correction, st.just("add"), name, examples=st.lists(quote, max_size=1)),
        st.builds(Correction, st.just("move"), quote=quote, to=st.none() | name),
        st.builds(
            Correction, st.just("tone"), quote=quote, to=st.sampled_from(["praise", "complaint"])
        ),
    )
    *earlier, last = data.draw(st.lists(any_correction, min_size=1, max_size=6))
    before = first.correct(*earlier)
    after = before.correct(last)
    undone = after.undo()
    assert undone.opinions.equals(before.opinions)
    assert undone.summary == before.summary
    said = ["record", "quote", "target"]
    assert (
        after.opinions.select(said)
        .unique(maintain_order=True)
        .equals(first.opinions.select(said).unique(maintain_order=True))
    )
    themed = after.opinions.drop_nulls("theme")
    assert themed.n_unique(["theme", "kind"]) == themed.n_unique(["theme", "kind", "aspect"])
    for correction in after.corrections:
        assert Correction.from_dict(json.loads(json.dumps(correction.to_dict()))) == correction


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"action": "delete", "theme": "a"}, "action is one of"),
        ({"action": "rename", "theme": "a", "to": " "}, "needs `to`"),
        ({"action": "remove", "theme": "a", "to": "b"}, "no use for `to`"),
        ({"action": "remove", "name": "a"}, "no field 'name'"),
        ({"action": "remove", "theme": 7}, "must be a text"),
        ({"action": "add", "theme": "a" * 101}, "over 100"),
        ({"action": "add", "theme": "a", "kind": "mention"}, "takes complaint"),
        ({"action": "tone", "quote": "a", "to": "happy"}, "takes complaint"),
        ({"action": "label", "to": "positive"}, "needs `record`"),
        ({"action": "label", "to": "positive", "record": -1}, "number from 1"),
        (["remove"], "looks like"),
    ],
)
def test_a_wrong_correction_is_refused(entry, message):
    with pytest.raises(CrosstoneError, match=message):
        Correction.from_dict(entry)


def test_there_is_nothing_to_undo_at_first(first):
    with pytest.raises(CrosstoneError, match="no such correction"):
        first.undo()


def test_a_correction_names_the_theme_that_it_applied_to_once_a_rename_is_undone(first, names):
    done = first.correct(
        Correction("rename", names["wifi"], "Web", "complaint"),
        Correction("rename", "Web", "Internet"),
    )
    assert str(done.outcomes[1]) == 'rename "Web" to "Internet"'
    [left] = done.undo(0).outcomes
    assert str(left).endswith(f'(there is no "Web", so it applies to "{names["wifi"]}")')


@pytest.mark.parametrize(("kind", "said"), [("request", "a request"), ("praise", "praise")])
def test_a_change_of_tone_reads_as_a_sentence(kind, said):
    assert str(Correction("tone", quote="More tea", to=kind)) == f'count "More tea" as {said}'
