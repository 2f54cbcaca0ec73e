"""An analysis's progress in words, and how long it may still take."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from crosstone.progress import Step

# Before this, a step's speed says too little about the rest of it.
_SETTLING_SECONDS = 1.5
# A whole analysis, in units of the encoder's pass over its reviews. See docs/app.md.
_PASSES = 7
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


class Pace:
    """Later steps are not known until they begin, so the first long one stands for the whole."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started = self._last_heard = clock()
        self._steps: dict[str, Step] = {}
        self._latest: Step | None = None
        self._yardstick: float | None = None
        self._is_measured = False
        self._worked = 0.0  # Since the yardstick's step began, downloads aside.

    def watch(self, step: Step) -> None:
        if step.total == 0:
            return
        now = self._clock()
        if not step.description.startswith(_ONCE):
            self._worked += now - self._last_heard
        if step.description in _ENCODING and not self._is_measured and _is_settled(step):
            self._yardstick, self._worked = step.seconds + _seconds_left(step), step.seconds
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
        forecast = _PASSES * (self._yardstick or 0) - self._worked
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
