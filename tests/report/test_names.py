"""Writers' names stay out of what is forwarded, and masked rows still come back as labels."""

import zipfile
from dataclasses import replace

import polars as pl
import pytest
from made_up import evidence_of, reviews_of

from crosstone.insights.findings import find
from crosstone.jobs.checking import checked_rows
from crosstone.jobs.inputs import read_target
from crosstone.report import render_page, write_workbook
from crosstone.report.privacy import mask_columns
from crosstone.reviews import read_labelled

SIGNED = [
    ("Siobhán O’Flannery", "Rude staff. Siobhán O’Flannery", "Rude staff. #"),
    ("Siobhán O’Flannery", "Rude staff. SIOBHAN OFLANNERY", "Rude staff. #"),
    ("Quarrington, Osric", "Dirty room. Osric Quarrington", "Dirty room. #"),
    ("Osric Quarrington", "Booked as Quarrington, Osric and lost.", "Booked as # and lost."),
    ("Mr Barnaby Thistlewood", "Barnaby Thistlewood was not amused.", "# was not amused."),
    ("Ines M. Valdoria", "Bad eggs. Regards, Ines Valdoria", "Bad eggs. Regards, #"),
    ("Ines Valdoria", "Bad eggs. I. Valdoria", "Bad eggs. #"),
    ("Tamsin Oakhollow", "They lost tamsin's bag.", "They lost #'s bag."),
    ("Jürgen Müller-Lüdenscheidt", "Too loud. Juergen Mueller", "Too loud. #"),
    (
        "Rose Hill",
        "Rose petals on the bed, up a hill. Rose",
        "Rose petals on the bed, up a hill. #",
    ),
    ("Will Smith", "Hi, Will here. Will not return.", "Hi, # here. Will not return."),
    ("Mark Brown", "A brown mark, they told Mr Brown.", "A brown mark, they told Mr #."),
    ("Li Na", "Cold room. - Li Na", "Cold room. - #"),
    ("wanderer_88", "Too much shoppingwanderer_88", "Too much shopping#"),
    ("ZeldaMarsh", "Cold room, says Zelda Marsh", "Cold room, says #"),
    ("Osric Vane", "No weathervane, and coldOsric", "No weathervane, and cold#"),
    ("王小明", "房间很脏。王小明", "房间很脏。#"),
    ("Anonymous", "My name is Ulric Fennimore and I froze.", "My name is # and I froze."),
    ("Anonymous", "Cold room. Kind regards, Ulric Fennimore", "Cold room. Kind regards, #"),
]
WITH_PARTICLES = [
    ("van der Plaats, Maarten", "No soap. Maarten van der Plaats", "No soap. #"),
    ("van der Plaats, Maarten", "Booked as Van der Plaats, Maarten.", "Booked as #."),
    (
        "Inés de la Fuente",
        "The van was late, said Ms de la Fuente.",
        "The van was late, said Ms #.",
    ),
]
ORDINARY = [
    ("Will Rose", "The price rose, so we will not return. Will try elsewhere."),
    ("May Marsh", "We came in May for the marsh."),
    ("Tom van Dijk", "The van was late. Van drivers were rude."),
    ("Happy Camper", "I am not a happy camper today."),
    ("Amazon Customer", "Amazon customer service was slow."),
    ("Ann Lee", "Annoying, and we cannot sleep. Maria at the desk was kind."),
]


def evidence_from(frame):
    target = read_target([frame], None)
    boxes = target.fields.select("text", "title", "body", "liked", "disliked").collect().to_dict()
    size = frame.height
    reviews = reviews_of(
        **boxes, sentiment=["negative"] * size, stars=["positive"] * size, rating=[5] * size
    )
    opinions = [(row, "room", "negative", text) for row, text in enumerate(boxes["text"], 1)]
    return replace(
        evidence_of(reviews, opinions, target.records.collect()), readings=target.readings
    )


def shown(frame):
    evidence = evidence_from(frame)
    return mask_columns(evidence.to_check, evidence, "text")


@pytest.mark.parametrize(
    ("name", "text", "expected"), SIGNED + WITH_PARTICLES + [(*row, row[1]) for row in ORDINARY]
)
def test_a_name_is_masked_and_an_ordinary_word_is_not(name, text, expected):
    frame = pl.DataFrame({"Guest name": [name], "Review": [text]})
    assert shown(frame)["text"].item() == expected.replace("#", "[name removed]")


def test_a_name_may_span_columns_and_a_home_town_is_none():
    cells = {"First name": "Osric", "Last name": "Vane", "User location": "New York"}
    frame = pl.DataFrame([cells | {"Review": "The worst in New York. Osric Vane"}])
    assert shown(frame)["text"].item() == "The worst in New York. [name removed]"


def test_no_box_quote_or_sheet_shows_a_name_or_a_reply(tmp_path):
    frame = pl.DataFrame(
        {
            "Guest name": ["Quarrington, Osric", "Tamsin Oakhollow"],
            "Title": ["Osric Quarrington says no", "Poor"],
            "Liked": ["They remembered Osric", "The pool"],
            "Disliked": [
                "Noise. O. Quarrington",
                "Dirt. Response from the owner: Tamsin, card 4412.",
            ],
        }
    )
    evidence = evidence_from(frame)
    write_workbook(evidence, find(evidence), tmp_path / "reviews.xlsx")
    with zipfile.ZipFile(tmp_path / "reviews.xlsx") as archive:
        sheets = b"".join(map(archive.read, archive.namelist())).decode()
    for output in (sheets, render_page(evidence, find(evidence))):
        assert "[name removed] says no" in output
        assert not [
            word for word in ("Osric", "Quarrington", "Tamsin", "card 4412") if word in output
        ]


def test_masked_rows_come_back_as_their_own_records():
    frame = pl.DataFrame([row[:2] for row in SIGNED], ["Guest name", "Review"], orient="row")
    fields = read_target([frame], None).fields
    checked = checked_rows([read_labelled(shown(frame).with_columns(label=pl.lit("neg")))], fields)
    assert checked.select("record", "text").equals(fields.select("record", "text").collect())


@pytest.mark.parametrize(
    ("record", "text", "expected"),
    [
        (1, "Dirty sheets. All mended now, Ulric.", 1),  # with the reply, as in version 0.1
        (1, "Dirty sheets. [reply removed]", 1),
        (1, "[name removed] was not amused.", 2),  # a newer export has renumbered it
        (1, "[name removed] loved it.", None),
        (2, "Something else altogether.", None),
    ],
)
def test_a_row_matches_by_its_words_and_not_by_its_number_alone(record, text, expected):
    fields = pl.DataFrame({"record": [1, 2], "text": ["Dirty sheets.", "Osric was not amused."]})
    answers = pl.DataFrame({"record": [record], "text": [text], "label": ["negative"]})
    assert checked_rows([read_labelled(answers)], fields)["record"].to_list() == [expected]
