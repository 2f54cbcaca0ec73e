import numpy as np
import pytest
import torch

from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.groups import select
from crosstone.methods.asm.network import TopicAttention
from crosstone.methods.asm.tokens import Tokens
from crosstone.methods.asm.words import count_columns

GROUPS, REVIEWS, WIDTH = 3, 4, 6
ENCODER = {"encoder", "encoder_bias"}
SENTIMENT_DECODER = {"sentiment_decoder", "sentiment_bias"}
DOMAIN_DECODER = {"domain_decoder", "domain_bias"}


def tokens(seed):
    random = np.random.default_rng(seed)
    counts = count_columns(random.integers(20, size=(GROUPS * REVIEWS, 7)).tolist(), 20)
    return Tokens(counts, random.normal(size=(20, WIDTH)).astype(np.float32))


@pytest.fixture
def network():
    random = np.random.default_rng(0)
    network = TopicAttention(GROUPS, WIDTH, 2, 4, random)
    for parameter in network.parameters():
        parameter.data += torch.tensor(random.normal(0, 0.3, parameter.shape)).float()
    return network


def losses(network, unlabelled):
    answers = np.tile(np.arange(REVIEWS), (GROUPS, 1))
    return network.losses(tokens(1), answers % 2, unlabelled, answers)


@pytest.mark.parametrize(
    ("loss", "moved"),
    [
        ("sentiment matching", ENCODER | {"sentiment_query"} | SENTIMENT_DECODER),
        ("domain matching", ENCODER | {"domain_query"} | DOMAIN_DECODER),
        ("sentiment crossed", SENTIMENT_DECODER),
        ("domain crossed", DOMAIN_DECODER),
        ("sentiment adversarial", ENCODER | {"domain_query"}),
        ("domain adversarial", ENCODER | {"sentiment_query"}),
    ],
)
def test_each_loss_moves_exactly_its_parameters(network, loss, moved):
    losses(network, tokens(2))[loss].backward()
    named = network.named_parameters()
    assert {name for name, p in named if p.grad is not None and p.grad.any()} == moved


def test_a_groups_reviews_move_no_other_group(network):
    first = tokens(2)
    rows = np.r_[np.arange(REVIEWS) + REVIEWS, REVIEWS : GROUPS * REVIEWS]
    before, after = (
        torch.autograd.grad(sum(losses(network, unlabelled).values()), network.encoder)[0]
        for unlabelled in (first, Tokens(first.counts[rows], first.vectors))
    )
    assert not torch.allclose(before[0], after[0])
    assert torch.allclose(before[1:], after[1:], atol=1e-7)


def test_adversarial_losses_vanish_for_uniform_guesses(network):
    for name in SENTIMENT_DECODER | DOMAIN_DECODER:
        getattr(network, name).data.zero_()
    found = {name: loss.item() for name, loss in losses(network, tokens(2)).items()}
    assert found["sentiment adversarial"] == found["domain adversarial"] == 0
    assert found["domain crossed"] == pytest.approx(np.log(4))


def test_scoring_in_numpy_agrees_with_training_in_torch(network):
    random, raw = np.random.default_rng(3), tokens(1)
    centre, projection = random.normal(size=WIDTH), random.normal(size=(WIDTH, WIDTH))
    seen = Tokens(raw.counts, ((raw.vectors - centre) @ projection).astype(np.float32))
    logits = network(seen)
    scored = network.fitted(centre, projection).probabilities(raw)
    for group, expected in enumerate(logits.softmax(dim=-1).detach()):
        own = scored[group * REVIEWS : (group + 1) * REVIEWS, group]
        np.testing.assert_allclose(own, expected, atol=1e-5)


def test_each_group_takes_the_top_reviews_of_every_domain():
    class ByNumber:
        def spell(self, texts):
            return [], [[int(text)] for text in texts], np.eye(6)

    corpus = Corpus({"a": ["0", "1", "2"], "b": ["3", "4", "5"]}, 0)
    scores = np.array([[9, 0], [8, 1], [7, 2], [0, 3], [2, 2], [1, 1]])
    selection = select(corpus, scores, 1, ByNumber())
    assert selection.tokens.counts.indices[selection.members].tolist() == [[0, 4], [2, 3]]
    assert selection.domains[selection.members].tolist() == [[0, 1], [0, 1]]
