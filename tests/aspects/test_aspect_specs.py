import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone.errors import CrosstoneError
from crosstone.insights.aspects import check_spec, lexicon
from crosstone.insights.aspects.spec import Aspect, read_spec, write_spec

STAFF = Aspect("café staff", "who serves", ("barista", "rude*"), ("They were kind",))
TOML = """[café staff]
Description = "who serves"
keywords = "barista, rude*"
examples = ["They were kind"]
"""


@pytest.mark.parametrize(
    "spec",
    [
        "staff, cleanliness,value;location,",
        ["staff", " cleanliness", "value", "location"],
        "Hotels-Paper",
    ],
)
def test_names_may_be_listed_or_be_a_scheme(spec):
    assert [a.name for a in read_spec(spec)] == ["staff", "cleanliness", "value", "location"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_type_and_save_it(tmp_path, encoding):
    path = tmp_path / "aspects.toml"
    path.write_bytes(TOML.replace("\n", "\r\n").encode(encoding))
    assert read_spec(path) == read_spec(str(path)) == [STAFF]


def test_a_text_file_has_an_aspect_a_line(tmp_path):
    (tmp_path / "aspects.txt").write_text("staff\n\npets: dogs and cats\n")
    assert read_spec(tmp_path / "aspects.txt") == [Aspect("staff"), Aspect("pets", "dogs and cats")]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (" , ", "is empty"),
        ("room,Rooms", "twice"),
        ("staff,???", "needs letters"),
        ("x" * 300, "at most 60"),
        ([f"aspect {i}" for i in range(101)], "limit is 100"),
        ([1, 2], "Give aspects as names"),
        ("missing.toml", "Can't read"),
    ],
)
def test_a_bad_list_names_its_cause(spec, cause):
    with pytest.raises(CrosstoneError, match=cause):
        check_spec(spec)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[staff]\ndescription = no quotes", "line 2"),
        ('[staff]\nexample = ["x"]', "'example'"),
        ("[staff]\nkeywords = [1]", "text in quotes"),
        ("# only a comment", "is empty"),
        ("#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=range(5),
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "aspects.toml").write_text(content)
    with pytest.raises(CrosstoneError, match=cause):
        check_spec(tmp_path / "aspects.toml")


@given(st.text(max_size=20).map(lambda text: f"a{text}z"))
def test_a_written_file_reads_back_the_same(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "written.toml"
    aspects = [STAFF, Aspect(text if text.isprintable() else "name", text, examples=(text,))]
    write_spec(aspects, path)
    assert read_spec(path) == aspects


def test_the_lexicon_knows_every_name_that_it_refers_to():
    topics = lexicon.topics()
    assert {part for topic in topics.values() for part in topic.parts} <= set(topics)
    for names in lexicon.schemes().values():
        assert set(lexicon.claim_topics(names).values()) == set(range(len(names))), names


@pytest.mark.parametrize(
    ("names", "topic", "owner"),
    [
        (["Rooms"], "bed", 0),
        (["Rooms", "sleep"], "bed", 1),
        (["wifi", "Food & Drinks"], "drinks", 1),
        (["delivery speed"], "delivery", 0),
        (["room cleanliness"], "room", None),
        (["screen size"], "screen", 0),
        (["educational value"], "value", None),
        (["food price", "drink price"], "value", None),
    ],
)
def test_the_closest_name_gets_a_topic(names, topic, owner):
    assert lexicon.claim_topics(names).get(topic) == owner
