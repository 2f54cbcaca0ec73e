"""What the benchmark runs, and how much of the paper's protocol each method gets."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from crosstone.bench.asm import oracles, pretrained
from crosstone.bench.asm.protocol import DOMAINS, Fold
from crosstone.bench.harness import Bench
from crosstone.encoders.hub import ENCODER
from crosstone.methods.asm import ASM, METHODS
from crosstone.methods.asm.presets import PRESETS
from crosstone.methods.estimator import check_choice

LABEL_COUNTS = (10, 20, 30, 40, 50)
ENDS = (10, 50)
ORACLE_SELECTION, REVEALED = "oracle selection", "revealed labels"

#: One fold's figures in percent, among them "accuracy".
Figures: TypeAlias = dict[str, float]


@dataclass(frozen=True)
class Budget:
    """`reviews` of None is the whole test set."""

    runs: int = 1
    reviews: int | None = None
    label_counts: tuple[int, ...] = ENDS
    targets: tuple[str, ...] = DOMAINS

    def folds(self, run: int) -> Iterator[tuple[str, int]]:
        targets = self.targets if run < self.runs else ()
        return ((target, count) for count in self.label_counts for target in targets)


@dataclass(frozen=True)
class Trial:
    """`name` says what is run. An ablation or an oracle is not among the `compared` methods."""

    name: str
    budget: Budget
    measure: Callable[[Fold], Figures]
    compared: bool = True


@dataclass(frozen=True)
class Plan:
    #: For BO, MoE and ASM, unless with the paper's preset.
    main: Budget = Budget(runs=3, label_counts=LABEL_COUNTS)
    #: For the paper's preset, the ablations and the oracles.
    static: Budget = Budget()
    sampled: Budget = Budget(reviews=400, label_counts=LABEL_COUNTS)
    adapter: Budget = Budget(reviews=400, label_counts=LABEL_COUNTS)
    fine_tuned: Budget = Budget(reviews=200, targets=DOMAINS[:1])
    transformer: str = "sentence-transformers/all-MiniLM-L6-v2"
    transformer_epochs: int = 3
    setfit_steps: int = 10


_WHOLE = Budget(runs=10, label_counts=LABEL_COUNTS)
_FULL = Plan(
    _WHOLE,
    _WHOLE,
    replace(_WHOLE, reviews=1000),
    _WHOLE,
    _WHOLE,
    transformer="google-bert/bert-large-uncased",
    transformer_epochs=10,
    setfit_steps=400,
)
_SMALL, _TINY = (Budget(1, reviews, (10,), DOMAINS[:1]) for reviews in (400, 50))
_QUICK = Plan(_SMALL, _SMALL, _TINY, _TINY, _TINY, setfit_steps=2)


def asm_name(preset: str, at_random: bool = False) -> str:
    return f"ASM, preset {preset}" + ", random data" * at_random


def plan_of(bench: Bench) -> Plan:
    """CROSSTONE_BENCH_FULL=1 asks for the paper's ten runs and its BERT-Large."""
    return _QUICK if bench.quick else _FULL if os.environ.get("CROSSTONE_BENCH_FULL") else Plan()


def presets_of(bench: Bench) -> list[str]:
    if bench.preset is None:
        return list(PRESETS)
    check_choice("preset", bench.preset, PRESETS)
    return [bench.preset]


def trials_of(bench: Bench) -> list[Trial]:
    plan = plan_of(bench)
    of_asm = [trial for preset in presets_of(bench) for trial in _of_preset(preset, plan)]
    if bench.preset:
        return of_asm
    separate, alone = asm_name("separate"), partial(_method, "asm-separate")
    transformer = plan.transformer.rpartition("/")[2]
    return [
        *of_asm,
        Trial(f"{separate}, trained vectors alone", plan.static, partial(alone, vectors="trained")),
        Trial(f"{separate}, word table alone", plan.static, partial(alone, vectors=ENCODER)),
        Trial("BO", plan.main, partial(_method, "bo")),
        Trial("MoE", plan.main, partial(_method, "moe")),
        Trial("ASM, contextual vectors", plan.sampled, partial(_method, "asm-contextual")),
        Trial(
            f"{transformer}, fine-tuned for {plan.transformer_epochs} epochs",
            plan.fine_tuned,
            partial(pretrained.fine_tuned, plan.transformer, plan.transformer_epochs),
        ),
        Trial(
            f"SetFit, {plan.setfit_steps} steps",
            plan.fine_tuned,
            partial(pretrained.setfit, plan.setfit_steps),
        ),
        Trial("SentimentAdapter", plan.adapter, pretrained.adapter),
    ]


def _of_preset(preset: str, plan: Plan) -> list[Trial]:
    budget = plan.static if preset == "paper" else plan.main
    at_random = partial(_method, "asm-random", preset=preset)
    trials = [
        Trial(asm_name(preset), budget, partial(_asm, preset)),
        Trial(asm_name(preset, at_random=True), plan.static, at_random, compared=False),
    ]
    if preset == "separate":
        trials.append(Trial(ORACLE_SELECTION, plan.static, oracles.selection, compared=False))
        trials.append(Trial(REVEALED, plan.static, oracles.revealed, compared=False))
    return trials


def _method(name: str, fold: Fold, **settings: str) -> Figures:
    estimator = METHODS[name](corpus=fold.corpus, random_state=fold.run, **settings)
    return {"accuracy": fold.score(estimator)}


def _asm(preset: str, fold: Fold) -> Figures:
    """`weighting` plays no part in training, so one fit serves every way to weigh networks."""
    estimator = ASM(preset=preset, corpus=fold.corpus, random_state=fold.run)
    accuracy = fold.score(estimator)
    by_network = estimator.model_.network_probabilities(fold.tests)
    weights = estimator.model_.network_weights(fold.tests)
    return {
        "accuracy": accuracy,
        "plain mean": fold.accuracy(by_network.mean(axis=1)),
        **oracles.weighting(fold, by_network, weights),
    }
