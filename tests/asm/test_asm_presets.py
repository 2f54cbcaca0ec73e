import numpy as np
import pytest
from asm_reviews import OPINIONS, SOURCES, problem, reviews, write_vectors
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

from crosstone import ASM, CrosstoneError
from crosstone.methods.asm import METHODS, network_training, read_corpus, topic_training, training
from crosstone.methods.asm.soft_labels import SoftLabeller
from crosstone.methods.asm.words import count_columns

UNSEEN = {"negative": "dire", "positive": "splendid"}


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    """The `UNSEEN` words lie on axes of their own, which say nothing of their sentiment."""
    path = write_vectors(tmp_path_factory.mktemp("vectors") / "glove.txt")
    lines = [f"{line} 0 0" for line in path.read_text(encoding="utf-8").splitlines()]
    lines += [f"dire{' 0' * 16} 4 0", f"splendid{' 0' * 16} 0 4"]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_the_papers_preset_trains_as_the_paper_says(vectors, monkeypatch):
    batches, warmths = [], []
    loss, topic_loss = network_training.Trainee.loss, topic_training.Autoencoder.loss

    def counted(self, *sizes):
        batches.append(sizes)
        return loss(self, *sizes)

    def warmed(self, batch, warmth):
        warmths.extend([warmth * self.settings.kl_weight] * self.training)
        return topic_loss(self, batch, warmth)

    monkeypatch.setattr(network_training.Trainee, "loss", counted)
    monkeypatch.setattr(topic_training.Autoencoder, "loss", warmed)
    monkeypatch.delattr(topic_training, "NMF")
    arguments, answers = problem()
    model = ASM(vectors, preset="paper", top=45).fit(**arguments)
    assert model.score(arguments["target"], answers) >= 0.9
    # There are 36 labels, and each group has 4 × 45 reviews, which are 5 such batches.
    assert batches == [(36, 36)] * 20 * 5
    # The topic model's epoch is 2 batches. Patience ends its training.
    assert warmths[:201] == pytest.approx(np.linspace(0, 1, 201))
    assert model.model_.topics.epochs == len(warmths) / 2 >= 100 + 10


@pytest.mark.parametrize("positives", [150, 1350])
def test_joint_training_learns_a_lopsided_targets_own_words(vectors, positives):
    """Every third review has no opinion word but one that the sources never use."""
    texts, answers = [], []
    for label, count in (("negative", 1500 - positives), ("positive", positives)):
        for number, text in enumerate(reviews("hotels", count, [label])[0]):
            kept = [word for word in text.split() if number % 3 or word not in OPINIONS[label]]
            texts.append(" ".join([*kept, UNSEEN[label]]))
        answers += [label] * count
    arguments = problem()[0] | {"target": texts}
    recalls = {}
    for preset in ("joint", "separate"):
        model = ASM(vectors, preset=preset, topic_steps=30).fit(**arguments)
        assert model.model_.about["joint"] == (preset == "joint")
        recalls[preset] = balanced_accuracy_score(answers, model.predict(texts))
    assert recalls["separate"] < 0.9 < 0.95 < recalls["joint"], recalls


def test_fits_share_a_corpus_and_leave_its_topics_as_they_were(vectors, monkeypatch):
    arguments, _ = problem()
    corpus = read_corpus(arguments.pop("unlabelled") | {"hotels": arguments["target"]})
    separate = ASM(vectors, preset="separate", topic_steps=30, corpus=corpus).fit(**arguments)
    before = separate.model_.topics.encoder.copy()
    monkeypatch.delattr(training, "train_topics")
    joint, again = (clone(separate).set_params(preset="joint").fit(**arguments) for _ in range(2))
    assert not np.allclose(joint.model_.topics.encoder, before)
    np.testing.assert_array_equal(joint.model_.topics.encoder, again.model_.topics.encoder)
    np.testing.assert_array_equal(separate.model_.topics.encoder, before)


@pytest.mark.parametrize("name", ["asm", "bo", "moe"])
def test_a_corpus_that_does_not_fit_is_refused(name):
    arguments, _ = problem()
    sources = read_corpus({domain: arguments["unlabelled"][domain] for domain in SOURCES})
    with pytest.raises(CrosstoneError, match="reads no other unlabelled text"):
        METHODS[name](corpus=sources).fit(**arguments)
    del arguments["unlabelled"]
    with pytest.raises(CrosstoneError, match="none of the target's reviews"):
        METHODS[name](corpus=sources).fit(**arguments)
    with pytest.raises(CrosstoneError, match="what `read_corpus` makes"):
        METHODS[name](corpus=arguments["target"]).fit(**arguments)


def test_reviews_that_share_no_word_still_give_a_model(vectors):
    texts = [*OPINIONS["negative"], *OPINIONS["positive"]]
    target = [f"great {'x' * length}" for length in range(1, 300)]
    model = ASM(vectors).fit(texts, [0] * 6 + [1] * 6, target=target)
    assert model.predict(["awful", "superb"]).tolist() == [0, 1]


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 5)), min_size=3, max_size=12), st.integers(2, 3), st.data())
def test_soft_labels_are_probabilities_for_any_counts(documents, classes, data):
    random = np.random.default_rng(data.draw(st.integers(0, 99)))
    counts, rows = count_columns(documents, 6), len(documents)
    guesses = random.dirichlet([data.draw(st.sampled_from([0.1, 1e12]))] * classes, rows)
    labeller = SoftLabeller(counts, np.arange(rows) % 2, counts, np.arange(rows) % classes, guesses)
    for proportions in (None, random.dirichlet([1] * 4, rows)):
        np.testing.assert_allclose(labeller.refined(guesses, proportions).sum(axis=1), 1)
