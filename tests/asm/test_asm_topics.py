import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosstone import CrosstoneError
from crosstone.methods.asm import fit_topics
from crosstone.methods.asm.groups import group_topics
from crosstone.methods.asm.topics import group_scores
from crosstone.methods.asm.words import LEAST_REVIEWS, common_words, count_words, documents

SHARED = ["price", "service", "delivery", "quality"]
OWN = {"books": ["plot", "author"], "kitchen": ["knife", "oven"], "phones": ["screen", "signal"]}


def planted(count=300):
    """Each review mixes two topics. A topic's words are its name and one more letter."""
    random = np.random.default_rng(0)

    def review(names):
        words = [name + end for name in random.choice(names, 2, False) for end in "abcdefghij"]
        return " ".join(random.choice(words, 20))

    return {domain: [review(SHARED + own) for _ in range(count)] for domain, own in OWN.items()}


def name_of(topic):
    name, count = Counter(word[:-1] for word in topic.words).most_common(1)[0]
    return name if count >= 8 else "a blend"


@pytest.fixture(scope="module")
def model():
    return fit_topics(planted(), shared=4, specific=2, steps=400)


def test_planted_topics_are_found_in_their_own_groups(model):
    expected = {(None, name) for name in SHARED}
    expected |= {(domain, name) for domain, names in OWN.items() for name in names}
    assert {(topic.domain, name_of(topic)) for topic in model.topics()} == expected


def test_proportions_follow_a_reviews_words_and_domain(model):
    names = [name_of(topic) for topic in model.topics()]
    texts = [" ".join(name + end for end in "abcdefghij") for name in ("price", "oven")]
    proportions = model.proportions([*texts, "", None], "kitchen")
    assert [names[column] for column in proportions[:2].argmax(axis=1)] == ["price", "oven"]
    np.testing.assert_allclose(proportions.sum(axis=1), 1)
    assert not proportions[:, names.index("plot")].any()
    assert not model.proportions(texts)[:, 4:].any()
    with pytest.raises(CrosstoneError, match="books, kitchen, phones"):
        model.proportions(texts, "cars")


def test_a_single_domain_has_only_shared_topics():
    topics = fit_topics({"books": planted()["books"]}, shared=6, steps=200).topics()
    assert {topic.domain for topic in topics} == {None}
    assert {name_of(topic) for topic in topics} == {*SHARED, *OWN["books"]}


def test_little_text_gets_fewer_topics_or_the_minimum():
    assert 2 <= len(fit_topics(planted(40), steps=5).topics()) <= 6
    for texts in (planted(10), {}, {"books": ["The same review again."] * 500}):
        with pytest.raises(CrosstoneError, match="at least 40 reviews"):
            fit_topics(texts)


def test_texts_without_a_domain_are_refused():
    with pytest.raises(CrosstoneError, match="maps each domain"):
        fit_topics(planted()["books"])


def test_groups_cut_the_targets_ranking_evenly():
    alpha = np.array([[1.0, 6, 3, 5, 2, 4]])
    groups = group_topics(alpha, 3)
    assert groups.tolist() == [2, 0, 1, 0, 2, 1]
    assert group_scores(alpha, groups).tolist() == [[11, 7, 3]]
    assert sorted(group_topics(alpha, 10)) == list(range(6))


@given(st.integers(1, 50), st.sampled_from(["{}", "{} #{n}", "{}{marks}", "{} ref{n}x"]))
def test_copies_of_a_review_never_make_its_words_common(copies, form):
    others = [f"good {'stay' * (i + 1)} {'room' * (i + 1)}" for i in range(LEAST_REVIEWS)] * 10
    review = "Zephyrine was good"
    copied = [form.format(review, n=n, marks="!" * n) for n in range(copies)]
    assert list(common_words(documents(others + copied))) == ["good"]


def test_counting_takes_memory_for_the_words_present_only():
    words = [f"w{i}" for i in range(20_000)]
    reviews = [words[i : i + 5] for i in range(10_000)]
    tracemalloc.start()
    counts = count_words(reviews, words)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert counts.sum() == 50_000
    assert peak < 10_000_000  # Dense counts would take 800 MB.
