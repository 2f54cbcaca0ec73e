"""A column's cells, and how they relate to other columns, decide its role."""

import polars as pl
import pytest
from made_up_exports import (
    PLACES,
    ROWS,
    day,
    email,
    in_runs,
    number,
    one_of,
    person,
    phrase,
    prose,
    saved,
    short_answer,
    some_of,
    sometimes,
    table,
)
from typer.testing import CliRunner

from crosstone.cli.commands import app
from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides, read_reviews, stream_reviews

EVENTS = ["Open evenings at the hall", "Courses (evening, weekend)", "The summer fair", "Talks"]
AGREEMENT = ["I agree with all of it.", "I agree with some of it.", "I don't agree with it at all."]
WORKS = ["Orchard", "Lantern", "Harbour", "Ledger", "Engine", "Ferry", "Radio", "Coast", "Winter"]
EVERYDAY = ["last", "night", "cold", "water", "blue", "room", "long", "road", "small", "town"]
EVERYDAY += ["old", "house", "black", "paper", "family", "summer", "early", "light"]


def work(rng, row):
    first, second, third = rng.sample(WORKS, 3)
    return rng.choice([f"The {first} {second}", f"{first} of {second} {third}", f"{first} {third}"])


def reading_of(columns, **overrides):
    return read_reviews(table(columns), Overrides(**overrides)).reading


@pytest.mark.parametrize("header", ["Overall", "Staff", "Erlebnis", "Hotel", "x7", "Address this"])
def test_prose_is_text_whatever_its_header(header):
    columns = {"pros": phrase, header: sometimes(prose), "cons": phrase}
    assert reading_of(columns).text == list(columns)


@pytest.mark.parametrize(
    "cells",
    [
        some_of(*EVENTS),
        some_of(*map(str.lower, EVENTS), joint=";"),
        sometimes(phrase, 0.1, otherwise=some_of(*EVENTS)),
        one_of(*AGREEMENT),
        sometimes(one_of("I came along with a friend of mine"), 0.02),
        person,
        lambda rng, row: f"{row} Mill Road, Old Town, AB{row} 2CD",
        lambda rng, row: f"{row} people found this helpful",
    ],
)
@pytest.mark.parametrize("copies", [1, 3])
def test_closed_answers_and_facts_are_not_text(cells, copies):
    frame = table({"Which fits you?": cells, "Why?": short_answer, "What else?": prose})
    assert read_reviews(pl.concat([frame] * copies)).reading.text == ["Why?", "What else?"]


def test_short_answers_with_a_sentence_now_and_then_are_text():
    words = sometimes(prose, 0.15, otherwise=lambda rng, row: rng.choice(EVERYDAY))
    assert reading_of({"Keep": words, "Drop": words}).text == ["Keep", "Drop"]


@pytest.mark.parametrize(
    "answers",
    [
        ["the search", "nothing", "n/a"],
        ["Price", "price", "Speed", "Speed.", "Exports"],
        ["the team", "Support", "easy to use", "Reports", "the app", "Speed", "Price", "exports"],
    ],
)
@pytest.mark.parametrize("header", ["What should we improve?", "Why that score?", "Improve"])
def test_short_typed_answers_are_text_however_often_they_repeat(header, answers):
    columns = {header: one_of(*answers), "What else?": prose}
    assert reading_of(columns).text == list(columns)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("What should we improve?", one_of("Price", "The search", "Nothing", "N/A")),
        ("What should we improve?", one_of("price", "speed", "none")),
        ("What did you like?", sometimes(phrase, 0.1, otherwise=some_of(*EVENTS))),
        ("Would you change anything?", one_of("yes", "no", "not sure", "n/a")),
        ("How did you hear of us?", one_of("Google", "google", "a friend", "radio")),
    ],
)
def test_options_and_facts_beside_a_question_stay_unread_with_a_note(header, cells):
    reading = reading_of({header: cells, "What else?": prose})
    assert reading.unread == [header]
    assert reading.notes == [f'The words in "{header}" are not scored. --text can add them.']


@pytest.mark.parametrize("headers", [("Start doing", "Stop doing"), ("More of", "Less of")])
def test_a_small_survey_of_short_answers_alone_is_read(headers):
    words = one_of(*EVERYDAY, "Long calls", "Team lunch", "Late changes", "Nothing")
    assert read_reviews(table(dict.fromkeys(headers, words)).head(25)).reading.text == [*headers]


def test_worded_answers_of_any_strength_are_ratings():
    answers = ["Extremely dissatisfied", "Slightly unhappy", "Neither good nor poor", "Satisfied"]
    frame = pl.DataFrame({"text": "It was a stay", "rating": [*answers, "Extremely likely"]})
    assert read_reviews(frame).fields["rating"].to_list() == [1, 2, 3, 4, 5]


def test_two_worded_answers_have_a_scale_of_their_own():
    reviews = read_reviews(
        pl.DataFrame({"text": "It was a stay", "rating": ["Good", "Bad", "good"]})
    )
    assert (reviews.reading.scale, reviews.fields["rating"].to_list()) == ((0, 1), [1, 0, 1])
    assert reviews.reading.notes == ['In "rating", "Bad" counts as 0 and "Good" as 1.']


def test_a_write_in_belongs_to_its_closed_question():
    asked = {"Why recommend us to others?": prose, "Other comments": prose}
    write_ins = dict.fromkeys(["Other (please specify)", "Which did you visit? [Other]"], phrase)
    reading = reading_of({"Subject": one_of("Maths", "Art")} | write_ins | asked)
    assert list(reading.questions) == list(asked)


def test_a_survey_of_closed_answers_has_no_text():
    with pytest.raises(CrosstoneError, match="no column holds review text"):
        reading_of({"Which did you visit?": some_of(*EVENTS), "Was it fun?": one_of(*AGREEMENT)})


def test_prose_that_is_not_the_reviewers_stays_unread():
    blurbs = [f"A sturdy {thing.lower()} that is made to last for many years." for thing in WORKS]
    columns = {"review": prose, "pitch": one_of(*blurbs[:5]), "user bio": prose, "summary": phrase}
    reading = reading_of(columns | {"product description": prose})
    assert (reading.text, reading.title) == (["review"], "summary")


@pytest.mark.parametrize(
    "copy",
    [
        pl.col("words"),
        pl.col("words").str.to_lowercase().str.replace_all(r"\b\w{1,3}\b|[.,]", ""),
        pl.col("words").str.head(60),
        pl.col("words").str.reverse(),  # like a translation, it shares only its length
        pl.format("Heading: {}. Story: {}", "title", "words"),
    ],
)
def test_a_copy_is_read_once(copy):
    reading = read_reviews(table({"title": phrase, "words": prose}).with_columns(more=copy)).reading
    assert (reading.text, reading.title) == (["words"], "title")
    assert reading.notes == ['The words in "more" repeat other columns, and count once.']


def test_a_join_gives_way_to_its_parts_and_an_excerpt_to_the_whole():
    frame = table({"pros": phrase, "cons": sometimes(prose)})
    joined = frame.with_columns(text=pl.format("Liked: {} Disliked: {}", "pros", "cons"))
    assert read_reviews(joined).reading.text == ["pros", "cons"]
    cut = table({"whole": prose}).with_columns(review=pl.col("whole").str.head(50))
    assert read_reviews(cut).reading.text == ["whole"]


@pytest.mark.parametrize(
    "cells",
    [
        one_of(1, 0.9, 0.7, 0.3),
        one_of(5),
        in_runs(4.3, 3.8, 4.6),
        lambda rng, row: int(rng.expovariate(0.08)),
        lambda rng, row: int(rng.paretovariate(1)),
    ],
    ids=["probability", "constant", "average", "count", "votes"],
)
def test_numbers_that_no_scale_would_give_are_no_rating(cells):
    assert reading_of({"text": prose, "score": cells}).rating is None


@pytest.mark.parametrize(
    ("header", "cells", "scale", "is_nps"),
    [
        ("rating", number(0, 5), (1, 5), False),
        ("rating (0-5)", number(0, 5), (0, 5), False),
        ("rating", sometimes(number(5, 10), otherwise=one_of(0)), (1, 10), False),
        ("rating", lambda rng, row: rng.randint(1, 10) / 2, (0.5, 5), False),
        ("rating", lambda rng, row: rng.randint(1, 5) if row else "8/10", (1, 5), False),
        ("rating", lambda rng, row: rng.randint(1, 10) if row else 0, (1, 10), False),
        ("rating", number(1, 6), (1, 6), False),
        ("Rating (1-5)", number(1, 10), (1, 10), False),
        ("Would you recommend us, from 0 to 10?", number(1, 5), (1, 5), False),
        ("How likely are you to recommend us?", number(4, 10), (0, 10), True),
        ("Würden Sie uns weiterempfehlen?", number(0, 10), (0, 10), True),
        ("Score", number(0, 10), (0, 10), False),
    ],
)
def test_the_values_decide_the_scale(header, cells, scale, is_nps):
    reading = reading_of({"text": prose, header: cells})
    assert (reading.rating, reading.scale, reading.is_nps) == (header, scale, is_nps)


def test_promoters_and_detractors_mark_a_bare_score_as_an_nps():
    buckets = one_of("Promoter", "Passive", "Detractor")
    assert reading_of({"text": prose, "Score": number(3, 10), "bucket": buckets}).is_nps


def test_a_scale_from_worst_to_best_may_run_downwards():
    frame = pl.DataFrame({"text": ["Gut", "Schlecht"], "Note": [1, 5]})
    fields = read_reviews(frame, Overrides(scale=(6, 1))).fields
    assert fields.select("rating", "stars").rows() == [(6, "positive"), (2, "negative")]


@pytest.mark.parametrize(
    ("header", "cells", "role"),
    [
        ("lodge", in_runs(*PLACES), "group"),
        ("lodge", one_of(*PLACES), "group"),
        ("Name", in_runs(*PLACES), "group"),
        ("Name", work, "group"),
        ("Name", lambda rng, row: " ".join(rng.sample(EVERYDAY, 2)).title(), "group"),
        ("Name", lambda rng, row: f"Guest {row}", "personal"),
        ("reviewers", one_of("By Ana C", "By Ben D"), "personal"),
        ("Title", work, "group"),
        ("itemName", one_of("Steel kettle, 1.7 litres", "Desk lamp with a dimmer"), "group"),
        ("Name", person, "personal"),
        ("Name", one_of("Ana", "Ben", "Chloe"), "personal"),
        ("Name", sometimes(person, 0.1, otherwise=one_of("A Google user")), "personal"),
        ("Reviewer", in_runs("Ana Costa", "Ben Dunn"), "personal"),
        ("Wer", person, "personal"),
        ("bucket", in_runs("Promoter", "Passive", "Detractor"), "unread"),
        ("from", one_of("United States", "India", "Peru"), "unread"),
        ("urgency", one_of("High", "Low"), "unread"),
        ("App version", one_of("4.9.1", "4.10.2", "4.10"), "version"),
        ("firmware", in_runs("2024.1", "2024.10"), "version"),
        ("fw", one_of("v2", "v3"), "version"),
        ("shipped", in_runs("4.9.1", "4.10.2", "5.0.0"), "version"),
        ("Android OS Version", one_of("12", "13"), "unread"),
    ],
)
def test_groups_persons_and_versions(header, cells, role):
    reading = reading_of({header: cells, "review": prose})
    roles = {"group": [reading.group], "version": [reading.version]}
    roles |= {"personal": reading.identifying, "unread": reading.unread}
    assert [name for name, columns in roles.items() if header in columns] == [role]


def test_a_version_is_kept_as_written_and_can_be_named():
    frame = table({"review": prose, "build": one_of("4.10"), "wave": one_of("spring")})
    assert read_reviews(frame).fields["version"][0] == "4.10"
    assert read_reviews(frame, Overrides(version="wave")).fields["version"][0] == "spring"
    assert read_reviews(frame, Overrides(version="none")).fields["version"].null_count() == ROWS


def test_the_user_says_what_is_personal():
    columns = {"Hotel": one_of(*PLACES), "Guide": person, "review": prose, "diary": prose}
    reading = reading_of(columns, personal=["hotel", "diary"], not_personal=["Guide"])
    assert (reading.identifying, reading.unread) == (["Hotel", "diary"], ["Guide"])
    assert (reading.text, reading.group) == (["review"], None)
    with pytest.raises(CrosstoneError, match="--personal"):
        reading_of(columns, personal=["Hotel"], group="Hotel")


@pytest.mark.parametrize("header", ["Driver", "Server", "Stylist name", "Agent", "Who served you?"])
def test_names_of_staff_are_personal(header):
    staff = one_of("Gareth Pugh", "Mina Sorensen", "Leo Baptiste")
    reading = reading_of({header: staff, "review": prose})
    assert (reading.group, reading.identifying) == (None, [header])
    assert reading_of({header: staff, "review": prose}, group=header).group == header


@pytest.mark.parametrize(
    ("header", "names"),
    [("Retailer", ["Ann Voss", "Tate Moran"]), ("Printer", ["Home Pro", "Office Plus"])],
)
def test_names_of_shops_and_products_stay_the_group(header, names):
    assert reading_of({header: one_of(*names), "review": prose}).group == header


def test_inspect_lists_every_column_and_how_to_override_it(tmp_path):
    columns = {"When": day, "Mail": email, "Seats": number(1, 4), "Q1. What went wrong?": prose}
    path = saved(table(columns), tmp_path)

    def inspect(*options):
        return " ".join(CliRunner().invoke(app, ["inspect", str(path), *options]).output.split())

    assert "When (for example, 2024-" in inspect()
    assert "What went wrong? (asks for faults)" in inspect()
    assert "--not-personal COLUMN releases one: Mail Not read. --text" in inspect()
    assert inspect().endswith("withholds one: Seats")
    assert inspect("--not-personal", "Mail", "--personal", "Seats").endswith("withholds one: Mail")
    assert "version Seats" in inspect("--version-column", "Seats", "--header-row", "1")


def test_a_survey_lists_each_records_answers():
    frame = pl.DataFrame(
        [
            ("the staff were kind", "the search", "No thanks"),
            ("n/a", "Nothing, all good!", "All good"),
            (None, "nothing", None),
        ],
        ["Q#1: What did you like? *", "2. What should we improve?", "Comments"],
        orient="row",
    )
    reviews = read_reviews(frame, Overrides(text=frame.columns))
    questions = ["What did you like?", "What should we improve?", "Comments"]
    assert reviews.reading.questions == dict(zip(frame.columns, questions, strict=True))
    assert [[tuple(a.values()) for a in row] for row in reviews.fields["answers"].to_list()] == [
        [(questions[0], "the staff were kind", "liked"), (questions[1], "the search", "disliked")],
        [("Comments", "All good", None)],
        [],
    ]
    assert reviews.fields["text"].to_list()[1:] == ["All good", "No complaints."]
    (streamed,) = stream_reviews(frame, Overrides(text=frame.columns))
    assert streamed.fields["answers"].equals(reviews.fields["answers"])


@pytest.mark.parametrize(
    "headers", [["Comments"], ["Pros", "Cons"], ["Pros", "Cons", "Why did you choose it?"]]
)
def test_a_review_sites_boxes_are_no_questions(headers):
    reviews = read_reviews(table(dict.fromkeys(headers, prose)))
    assert (reviews.reading.questions, reviews.fields["answers"].null_count()) == ({}, ROWS)


ASKING = {
    "disliked": "What would you like us to improve?|What didn't you like?|What did you like least?"
    "|What, if anything, stops you from using it?|Any suggestions?|How can we make it more useful?"
    "|Did you have any problems?|Was hat Ihnen nicht gefallen?|Was können wir besser machen?"
    "|Que pourrions-nous améliorer ?|Qu'avez-vous le moins aimé ?|¿Qué podemos mejorar?"
    "|Cosa non ti è piaciuto?|O que podemos melhorar?|Wat kan er beter?|Co możemy poprawić?",
    "liked": "What did you enjoy most?|What are we doing well?|Was hat dir gut gefallen?"
    "|Qu'avez-vous le plus apprécié ?|¿Qué es lo que más te gustó?|Cosa ti è piaciuto di più?"
    "|Do que mais gostou?|Wat vond je goed?",
    None: "What are our strengths and weaknesses?|Would you like to add anything?|Why that score?"
    "|How did you like the tour?|Wie hat es Ihnen gefallen?|Any comments or suggestions?"
    "|Do you have any other comments, questions, or concerns?|Any improvements or other thoughts?"
    "|What did you like and what did you not like?|What problems are you solving?",
}


@pytest.mark.parametrize("box", ASKING)
def test_a_questions_wording_says_what_it_asks_for(box):
    questions = ASKING[box].split("|")
    frame = pl.DataFrame(dict.fromkeys(questions, ("the way that it works",)))
    answers = read_reviews(frame).fields["answers"].to_list()[0]
    assert {answer["question"]: answer["box"] for answer in answers} == dict.fromkeys(
        questions, box
    )
