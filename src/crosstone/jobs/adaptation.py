"""From files to a fitted model, by the default recipe or by one of the papers' methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crosstone.encoders import hub
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.jobs.checking import checked_rows
from crosstone.jobs.inputs import distinct_names, read_target
from crosstone.jobs.sample import text_keys
from crosstone.methods.fitted import Model
from crosstone.methods.task import make_task, one_class
from crosstone.model.dataset import Dataset
from crosstone.model.recipe import Recipe
from crosstone.model.settings import settings_for
from crosstone.parts import Parts
from crosstone.reviews import (
    SENTIMENTS,
    Labelled,
    Overrides,
    ReviewSource,
    read_labelled,
    read_reviews,
)
from crosstone.reviews.labels import own_labels
from crosstone.storage import model_output

if TYPE_CHECKING:
    from crosstone.methods.estimator import Estimator

DEFAULT_METHOD = "default"
_TARGET = "checked rows"


@dataclass(frozen=True)
class Choices:
    """The settings that `analyze` and `adapt` share. None takes the default model."""

    effort: str = "balanced"
    encoder: str | None = None
    teacher: str | None = None
    multilingual_encoder: str | None = None
    seed: int = 0

    def recipe(self) -> Recipe:
        return Recipe(
            settings_for(self.effort),
            self.encoder or hub.ENCODER,
            self.teacher,
            self.multilingual_encoder or hub.MULTILINGUAL_ENCODER,
            self.seed,
            compare_sources=True,
        )


def adapt_files(
    files: Sequence[ReviewSource],
    out: PathLike,
    choices: Choices,
    *,
    sources: Sequence[ReviewSource] = (),
    labels: Sequence[ReviewSource] = (),
    unlabelled: Sequence[ReviewSource] = (),
    method: str = DEFAULT_METHOD,
    overrides: Overrides | None = None,
) -> tuple[Model, Path]:
    """Fit and save a model, and return it with its folder.

    The n-th `unlabelled` file is more text of the n-th source's domain.
    """
    recipe = choices.recipe()
    estimator = None if method == DEFAULT_METHOD else _estimator(method, choices)
    output = model_output(out, [*files, *sources, *labels, *unlabelled])
    if unlabelled and not (estimator and "unlabelled" in estimator.learns_from):
        raise CrosstoneError(f"The method {method} doesn't learn from --unlabelled. ASM does.")
    if len(unlabelled) > len(sources):
        raise CrosstoneError("Each --unlabelled file follows a --source, and there are too many.")
    fields = read_target(files, overrides).fields
    with caching():
        labelled, answers = read_labels(sources, labels, recipe)
        checked = checked_rows(answers, fields)
        if estimator is None:
            model: Model = adapt_default(recipe, fields, labelled, checked)
        else:
            more = [read_reviews(given).fields["text"] for given in unlabelled]
            model = _adapt_with(estimator, fields, labelled, checked, more)
    with output.drafting() as draft:
        model.save(draft)
    return model, output.path


def read_labels(
    sources: Sequence[ReviewSource], labels: Sequence[ReviewSource], recipe: Recipe
) -> tuple[dict[str, Labelled], list[Labelled]]:
    """The sources by name, and the target's own labels. Codes mean sentiment if the texts agree."""
    files, answers = ([read_labelled(given) for given in each] for each in (sources, labels))
    names = distinct_names([file.name for file in files], sources)
    coded = [file for file in files or answers if _is_coded(file)]
    if not recipe.means_sentiment(_dataset({str(i): file for i, file in enumerate(coded)})):
        files, answers = ([file.as_written() for file in each] for each in (files, answers))
    return dict(zip(names, files, strict=True)), answers


def adapt_default(
    recipe: Recipe, fields: Parts, sources: dict[str, Labelled], checked: pl.DataFrame
) -> Model:
    """Learn from `fields`' stars and the `checked` rows too, so leave out what must stay unseen."""
    labelled = _dataset(sources)
    if len(names := set(labelled.labels)) == 1:
        raise one_class(names)
    # The recipe reads only a sample, so a huge file needn't be copied into Python strings.
    keys = text_keys(fields, recipe.seed).with_row_index().drop_nulls().unique("key", keep="first")
    drawn = keys.bottom_k(recipe.settings.sample_rows, by="key")["index"]
    rated = fields.select("text", "stars").gather(drawn)
    rows = pl.concat([checked.select("text", "label"), rated], how="diagonal")
    target = Dataset.of(rows["text"], labels=rows["label"], stars=rows["stars"])
    # `read_labels` leaves codes translated only if the texts bear them out.
    polar = all(map(_is_coded, sources.values())) or recipe.means_sentiment(labelled)
    return recipe.adapt(labelled, target, SENTIMENTS, polar)


def _is_coded(file: Labelled) -> bool:
    """Whether its labels were written as codes, such as 0 and 1, and translated to sentiments."""
    return file.labels != file.written


def _dataset(sources: dict[str, Labelled]) -> Dataset:
    parts = (
        Dataset.of(file.texts, labels=file.labels, domains=[name] * len(file.texts))
        for name, file in sources.items()
    )
    return sum(parts, Dataset.of([]))


def _adapt_with(
    estimator: "Estimator",
    fields: Parts,
    sources: dict[str, Labelled],
    checked: pl.DataFrame,
    unlabelled: Sequence[pl.Series],
) -> Model:
    """A paper's method takes the checked rows as one more source."""
    rows = _dataset(sources)
    rows += Dataset.of(checked["text"], labels=checked["label"], domains=[_TARGET] * len(checked))
    if not len(rows):
        raise CrosstoneError("The papers' methods need labelled files: give a --source.")
    aspects: list[str | None] = []
    implicit: list[bool | None] = []
    for file in sources.values():
        aspects += file.aspects or [None] * len(file.texts)
        implicit += file.implicit or [None] * len(file.texts)
    unknown, more = [None] * len(checked), dict(zip(sources, unlabelled, strict=False))
    annotations = [*aspects, *unknown], [*implicit, *unknown], more
    columns = rows.texts, rows.labels, rows.domains, fields["text"]
    return estimator.fit_task(make_task(*columns, *annotations, naming=own_labels))


def _estimator(method: str, choices: Choices) -> "Estimator":
    from crosstone.methods import asm, symasym

    methods: dict[str, Callable[..., Estimator]] = {**symasym.METHODS, **asm.METHODS}
    if method not in methods:
        names = ", ".join([DEFAULT_METHOD, *methods])
        raise CrosstoneError(f"The method must be one of {names}, not {method!r}.")
    estimator = methods[method](random_state=choices.seed)
    if choices.encoder and "encoder" not in estimator.get_params():
        raise CrosstoneError(f"The method {method} takes no --encoder.")
    if choices.encoder:
        estimator.set_params(encoder=choices.encoder)
    estimator.check_installed()
    return estimator
