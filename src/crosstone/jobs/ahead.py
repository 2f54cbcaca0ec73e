"""Getting the default models ready side by side, before an analysis asks for each in turn."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from crosstone.encoders import hub
from crosstone.encoders.runtime import load_in_background
from crosstone.encoders.trained import TrainedEncoder
from crosstone.model.recipe import Recipe


def prepare_models(recipe: Recipe) -> None:
    """On a first run, convert each model while the next is downloaded. Then `load_models`."""
    converting = []
    with ThreadPoolExecutor() as pool:
        for name, ref in _copies(recipe).items():
            if not ref:
                hub.source_folder(name)  # Ctrl-C would not stop a download in another thread.
                converting.append(pool.submit(copy_context().run, _convert, name))
    for conversion in converting:
        conversion.result()
    load_models(recipe)


def load_models(recipe: Recipe) -> None:
    """Load those that are converted already, on the core that imports and reading leave idle."""
    load_in_background([ref for ref in _copies(recipe).values() if ref])


def _copies(recipe: Recipe) -> dict[str, hub.ModelRef | None]:
    """Each download, smallest first, with its converted copy if there is one."""
    # A mistyped name must show before any download, so other models are fetched as they are used.
    if recipe != Recipe(recipe.settings, seed=recipe.seed, compare_sources=recipe.compare_sources):
        return {}
    trained = TrainedEncoder().ref
    others = {
        name: hub.converted_ref(name) for name in (hub.TOPIC_ENCODER, recipe.settings.teacher)
    }
    return {hub.ENCODER: trained if hub.runtime_path(trained).exists() else None, **others}


def _convert(name: str) -> object:
    return TrainedEncoder().network if name == hub.ENCODER else hub.resolve(name)
