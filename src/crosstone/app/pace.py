"""An analysis's progress in words, and how long it may still take."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from crosstone.progress import Step

# Before this, a step's speed says too little about the rest of it.
_SETTLING_SECONDS = 1.5
# A whole analysis takes a fixed time and so many passes of the encoder over its text: one figure
# for the first characters, and a smaller one for the rest. docs/app.md states the same figures.
_FIXED_SECONDS = 3
_FIRST_CHARACTERS, _FIRST_PASSES = 1_000_000, 2
_LATER_PASSES = {"fast": 0.1, "balanced": 0.5, "best": 2}
_ENCODING = ("Reading", "Encoding")
_ONCE = ("Downloading", "Preparing")
_PLAIN_WORDS = {
    **dict.fromkeys(_ENCODING, "Reading the reviews"),
    "Asking the teacher": "Taking a closer look at the hard ones",
    "Downloading": "Downloading a model, which happens only once",
    "Preparing": "Preparing a model, which happens only once",
}


@dataclass(frozen=True)
class Status:
    """`share` is how much of the present step is done, or None if that can't be measured."""

    doing: str
    share: float | None = None
    count: str = ""
    left: str = ""
    elapsed: str = ""


@dataclass(frozen=True)
class Workload:
    """The `reviews` with text, and the `characters` of them all."""

    reviews: int
    characters: int
    effort: str

    def seconds(self, one_pass: float) -> float:
        first = _FIRST_CHARACTERS / max(self.characters, _FIRST_CHARACTERS)
        passes = first * _FIRST_PASSES + (1 - first) * _LATER_PASSES[self.effort]
        return _FIXED_SECONDS + passes * one_pass


class Pace:
    """Later steps are not known until they begin, so the first long one stands for the whole."""

    def __init__(self, workload: Workload, clock: Callable[[], float] = time.monotonic) -> None:
        self._workload, self._clock = workload, clock
        self._started = self._last_heard = clock()
        self._steps: dict[str, Step] = {}
        self._latest: Step | None = None
        self._forecast = 0.0
        self._is_measured = False
        self._worked = 0.0  # Since the forecast's step began, downloads aside.

    def watch(self, step: Step) -> None:
        if step.total == 0:
            return
        now = self._clock()
        if not step.description.startswith(_ONCE):
            self._worked += now - self._last_heard
        if step.description in _ENCODING and not self._is_measured and _is_settled(step):
            # In a large file, this step reads only a sample.
            one_pass = step.seconds / step.done * max(step.total or 0, self._workload.reviews)
            self._forecast, self._worked = self._workload.seconds(one_pass), step.seconds
            self._is_measured = step.done == step.total
        self._last_heard, self._latest = now, step
        self._steps = self._steps | {step.description: step}

    def status(self) -> Status:
        elapsed, step = f"{_duration(self._clock() - self._started)} so far.", self._latest
        if step is None:
            return Status("Getting ready", elapsed=elapsed)
        if step.done == step.total:
            return Status("Putting it together", left=self._left(), elapsed=elapsed)
        is_once = step.description.startswith(_ONCE)
        name = step.description.split()[0] if is_once else step.description
        doing = _PLAIN_WORDS.get(name, name)
        if not step.total:
            return Status(doing, elapsed=elapsed)
        count = f"{step.done:,} of {step.total:,} {step.unit}"
        left = _in_this_step(_seconds_left(step)) if is_once else self._left()
        return Status(doing, step.done / step.total, count, left, elapsed)

    def _left(self) -> str:
        """Where the forecast has proved too short, only the steps under way are promised."""
        known = max(map(_seconds_left, self._steps.values()))
        forecast = self._forecast - self._worked
        return f"Roughly {_rounded_up(forecast)} left" if forecast > known else _in_this_step(known)


def _is_settled(step: Step) -> bool:
    return step.done > 0 and step.seconds > _SETTLING_SECONDS


def _seconds_left(step: Step) -> float:
    return step.seconds * (step.total / step.done - 1) if step.total and _is_settled(step) else 0


def _in_this_step(seconds: float) -> str:
    return f"About {_rounded_up(seconds)} left in this step" if seconds > 0 else ""


def _rounded_up(seconds: float) -> str:
    return _duration(-10 * (-seconds // 10))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 100 else f"{minutes // 60} h {minutes % 60} min"
