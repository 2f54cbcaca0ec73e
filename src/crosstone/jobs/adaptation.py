"""From files to a fitted model, by the default recipe or by one of the papers' methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.encoders import hub
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.jobs.checking import read_checked
from crosstone.jobs.inputs import distinct_names, read_target
from crosstone.methods.fitted import Model
from crosstone.methods.task import make_task
from crosstone.model.effort import effort_named
from crosstone.model.recipe import Recipe
from crosstone.reviews import Labelled, Overrides, read_labelled, read_reviews
from crosstone.storage import model_output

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
            effort_named(self.effort),
            self.encoder or hub.ENCODER,
            self.teacher,
            self.multilingual_encoder or hub.MULTILINGUAL_ENCODER,
            self.seed,
            compare_sources=True,
        )


def adapt_files(
    files: Sequence[object],
    out: PathLike,
    choices: Choices,
    *,
    sources: Sequence[object] = (),
    labels: Sequence[object] = (),
    unlabelled: Sequence[object] = (),
    method: str = DEFAULT_METHOD,
    overrides: Overrides | None = None,
) -> tuple[Model, Path]:
    """Fit and save a model, and return it with its folder.

    The n-th `unlabelled` file is more text of the n-th source's domain.
    """
    recipe = choices.recipe()
    estimator = None if method == DEFAULT_METHOD else _estimator(method, choices)
    output = model_output(out, [*files, *sources, *labels, *unlabelled])
    if len(unlabelled) > len(sources):
        raise CrosstoneError("Each --unlabelled file follows a --source, and there are too many.")
    fields = read_target(files, overrides).fields
    labelled, checked = read_sources(sources), read_checked(labels, fields)
    if estimator is None:
        model: Model = adapt_default(recipe, fields, labelled, checked)
    else:
        if checked.height:
            texts, names = checked["text"].to_list(), checked["label"].to_list()
            labelled[_TARGET] = Labelled(_TARGET, texts, names, None, None, False, checked)
        if not labelled:
            raise CrosstoneError(f"The method {method} needs labelled files: give a --source.")
        more = [read_reviews(given).fields["text"] for given in unlabelled]
        estimator.fit(
            **_columns(labelled),
            target=fields["text"],
            unlabelled=dict(zip(labelled, more, strict=False)),
        )
        model = estimator.model_
    with output.drafting() as draft:
        model.save(draft)
    return model, output.path


def read_sources(inputs: Sequence[object]) -> dict[str, Labelled]:
    files = [read_labelled(given) for given in inputs]
    return dict(zip(distinct_names([file.name for file in files], inputs), files, strict=True))


def adapt_default(
    recipe: Recipe, fields: pl.DataFrame, sources: dict[str, Labelled], checked: pl.DataFrame
) -> Model:
    """Learn from `fields`' stars and the `checked` rows too, so leave out what must stay unseen."""
    task = make_task(**_columns(sources), least_classes=2 if sources else 0)
    # The recipe reads only a sample, so a huge file needn't be copied into Python strings.
    key = pl.col("text").hash(recipe.seed)
    rated = fields.select("text", "stars").drop_nulls("text").filter(key.is_first_distinct())
    rated = rated.bottom_k(recipe.effort.sample_rows, by=key)
    rows = pl.concat([checked.select("text", "label"), rated], how="diagonal")
    texts, labels, stars = (rows[name].to_list() for name in ("text", "label", "stars"))
    return recipe.adapt(task, texts, labels, stars, neutral=True)


def _columns(sources: dict[str, Labelled]) -> dict[str, Any]:
    columns: dict[str, Any] = {n: [] for n in ("texts", "labels", "domains", "aspects", "implicit")}
    for name, source in sources.items():
        unknown = [None] * len(source.texts)
        columns["texts"] += source.texts
        columns["labels"] += source.labels
        columns["domains"] += [name] * len(source.texts)
        columns["aspects"] += source.aspects or unknown
        columns["implicit"] += source.implicit or unknown
    return columns


def _estimator(method: str, choices: Choices) -> Any:
    from crosstone.methods import asm, symasym

    methods: dict[str, Callable[..., Any]] = {**symasym.METHODS, **asm.METHODS}
    if method not in methods:
        names = ", ".join([DEFAULT_METHOD, *methods])
        raise CrosstoneError(f"The method must be one of {names}, not {method!r}.")
    estimator = methods[method](random_state=choices.seed)
    if choices.encoder and "encoder" not in estimator.get_params():
        raise CrosstoneError(f"The method {method} takes no --encoder.")
    return estimator.set_params(encoder=choices.encoder) if choices.encoder else estimator
