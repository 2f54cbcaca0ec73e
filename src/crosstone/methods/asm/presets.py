"""The ways to train ASM: jointly, in two separate steps, and with the paper's settings."""

from dataclasses import dataclass

from crosstone.methods.asm.topics import STEPS


@dataclass(frozen=True)
class TopicSettings:
    shared: int = 40
    specific: int = 20
    #: The most batches to train on. With None, only early stopping ends the training.
    steps: int | None = STEPS
    learning_rate: float = 0.01
    #: The weight that the KL divergence reaches at the end of the warm-up.
    kl_weight: float = 0.3
    #: From a random start the autoencoder settles on blends of topics, often in the wrong group.
    nmf_start: bool = True
    #: Whether the batch normalisation before α has a scale to learn.
    learns_alpha_scale: bool = True
    log_counts: bool = True
    #: The share of reviews whose loss decides when to stop. With 0, the training loss does.
    held_out: float = 0.0


@dataclass(frozen=True)
class NetworkSettings:
    learning_rate: float = 0.01
    #: Passes over a group's unlabelled reviews, in batches of as many as there are labels. With
    #: None, the number of labels sets the number of steps, and the rate falls to zero over them.
    epochs: int | None = None
    word_dropout: bool = True
    #: Whether to stretch the word vectors along the directions in which reviews differ most.
    stretch: bool = True


@dataclass(frozen=True)
class Preset:
    topics: TopicSettings = TopicSettings()
    networks: NetworkSettings = NetworkSettings()
    #: Whether the topic model and the networks then train as one.
    joint: bool = False


PRESETS = {
    "joint": Preset(joint=True),
    "separate": Preset(),
    "paper": Preset(
        TopicSettings(
            steps=None,
            learning_rate=1e-3,
            kl_weight=1.0,
            nmf_start=False,
            learns_alpha_scale=False,
            log_counts=False,
            held_out=0.05,
        ),
        NetworkSettings(learning_rate=1e-3, epochs=20, word_dropout=False, stretch=False),
    ),
}
