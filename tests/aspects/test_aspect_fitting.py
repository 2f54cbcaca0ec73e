from itertools import product

import polars as pl
import pytest

from crosstone.errors import CrosstoneError
from crosstone.insights.aspects import fit_aspects, sample
from crosstone.storage import write_stored

POSITIVE, NEGATIVE = "positive", "negative"


def reviews(texts):
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def saved_bytes(model, folder):
    write_stored(model.to_stored(), folder)
    return b"".join(path.read_bytes() for path in folder.iterdir()).lower()


@pytest.fixture(scope="module")
def tent_reviews():
    sentences = [
        "The zipper is {bad}.",
        "The poles are {bad}.",
        "The price was {good}.",
        "This tent is {good}.",
        "Zorblatt was {good}, and the Zorblatt is who to ask for. Great Zorblatt!",
        "thanks to quillon, quillon was {good}.",
    ]
    bad = ["useless", "awful", "terrible", "hopeless", "dreadful", "a joke", "rubbish", "very poor"]
    good = ["great", "superb", "excellent", "lovely", "wonderful", "perfect", "amazing", "so good"]
    pairs = product(sentences, zip(bad, good, strict=True))
    return reviews([sentence.format(bad=b, good=g) for sentence, (b, g) in pairs])


def test_discovered_aspects_can_be_edited_and_passed_back(hotel_fields, tmp_path, verdicts):
    model = fit_aspects(hotel_fields)
    assert model.discovered[: len(model.names)] == model.names
    assert {"staff", "noise", "cleanliness", "breakfast", "location"} <= set(model.names)

    path = tmp_path / "aspects.toml"
    model.write_file(path)
    again = fit_aspects(hotel_fields, path)
    assert again.names[: len(model.names)] == model.names
    first, second = (
        set(m.opinions(hotel_fields)["aspect", "quote"].rows()) for m in (model, again)
    )
    assert len(first & second) > 0.95 * len(first)

    path.write_text(path.read_text("utf-8").replace('["noise"]', '["Priority 1"]'), "utf-8")
    renamed = fit_aspects(hotel_fields, path)
    assert verdicts(renamed, "It was far too noisy.") == {("Priority 1", NEGATIVE)}


def test_a_files_own_nouns_are_discovered_and_peoples_names_are_not(tent_reviews, tmp_path):
    model = fit_aspects(tent_reviews)
    assert {"zipper", "poles", "value"} == set(model.names)
    saved = saved_bytes(model, tmp_path / "model")
    assert b"zorblatt" not in saved
    assert b"quillon" not in saved


def test_new_names_synonyms_and_the_thing_reviewed(tent_reviews, verdicts):
    model = fit_aspects(tent_reviews, ["Tent", "zippers", "costliness"])
    assert verdicts(model, "The zip jammed") == {("zippers", NEGATIVE)}
    assert verdicts(model, "A real bargain") == {("costliness", POSITIVE)}
    assert verdicts(model, "I love it") == {("Tent", POSITIVE)}


def test_examples_define_an_aspect_and_are_not_saved(hotel_fields, tmp_path, verdicts):
    (tmp_path / "own.toml").write_text(
        '[K9]\ndescription = "bringing dogs and other pets"\n'
        'examples = ["Our spaniel Wurzelmop was made welcome", "No animals allowed"]'
    )
    model = fit_aspects(hotel_fields[:40], tmp_path / "own.toml")
    assert ("K9", POSITIVE) in verdicts(model, "A great place to bring your puppy.")
    assert "K9" not in dict(verdicts(model, "Breakfast was great. The bed was hard."))
    assert b"wurzelmop" not in saved_bytes(model, tmp_path / "model")


@pytest.mark.parametrize("text", ["The staff were rude.", "Meh.", "👍"])
def test_one_review_falls_back_on_the_general_scheme(text, verdicts):
    model = fit_aspects(reviews([text]))
    assert {"value", "delivery"} <= set(model.names)
    assert len({"staff", "service"} & set(model.names)) == 1
    assert verdicts(model, "Far too expensive.") == {("value", NEGATIVE)}


def test_a_file_without_words_has_no_opinions():
    fields = reviews([None, "10/10"])
    assert fit_aspects(fields).opinions(fields).is_empty()


def test_a_bad_spec_fails_before_any_work():
    with pytest.raises(CrosstoneError, match="twice"):
        fit_aspects(reviews(["Good"]), "a,a", encoder="no such model")


def test_other_languages_get_aspects():
    texts = [
        "Die Mitarbeiter waren sehr freundlich, aber das Zimmer war furchtbar schmutzig.",
        "La ubicación es perfecta, muy cerca del centro de la ciudad.",
        "C'est beaucoup trop cher pour ce que c'est.",
    ]
    opinions = fit_aspects(reviews(texts), "staff,Sauberkeit,ubicación,value").opinions(
        reviews(texts)
    )
    assert opinions["record", "aspect", "sentiment"].rows() == [
        (1, "staff", POSITIVE),
        (1, "Sauberkeit", NEGATIVE),
        (2, "ubicación", POSITIVE),
        (3, "value", NEGATIVE),
    ]


def test_only_enough_reviews_are_read_to_fill_the_sample(four_aspects, hotel_fields, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_CLAUSES", 200)
    monkeypatch.setattr(sample, "_SHORT_CLAUSE", 10)
    monkeypatch.setattr(sample, "_LEAST_READ", 10)
    read = sample.read_enough(four_aspects.reader, hotel_fields)
    whole = four_aspects.reader.read(hotel_fields)
    assert 200 <= len(read) < 220 < len(whole)
    assert read.drop("passage").equals(whole.drop("passage").head(len(read)))


def test_a_trades_name_is_the_whole_only_in_a_file_of_that_trade(hotel_fields):
    never_named = hotel_fields.filter(~pl.col("text").str.contains("(?i)hotel"))[:40]
    assert fit_aspects(never_named, ["restaurant", "hotel", "staff"]).matcher.whole == 1
    assert fit_aspects(never_named, ["restaurant", "staff"]).matcher.whole is None
