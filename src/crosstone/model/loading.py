"""Opening a saved model of any kind."""

from pkgutil import resolve_name

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.methods.fitted import Model
from crosstone.storage import read_stored

# Only the module of the kind in hand is imported.
KINDS = {
    "adapted": "crosstone.model.adapted:AdaptedModel",
    "symasym": "crosstone.methods.symasym.fitted:SymAsymModel",
    "asm": "crosstone.methods.asm.fitted:ASMModel",
    "bo": "crosstone.methods.asm.baselines.fitted:BOModel",
    "moe": "crosstone.methods.asm.baselines.fitted:MoEModel",
}


def load(folder: PathLike) -> Model:
    """Open a saved model.

    Parameters
    ----------
    folder : str or Path
        What `save` or `adapt` wrote, or the `model` folder of an analysis.

    Returns
    -------
    Model
        With `predict`, `predict_proba`, `scores`, `classes_` and `save`.
    """
    stored = read_stored(folder)
    kind = stored.settings["kind"]
    if kind not in KINDS:
        raise CrosstoneError(
            f"The model {folder} is of the unknown kind {kind!r}. Upgrade crosstone."
        )
    model: Model = resolve_name(KINDS[kind]).from_stored(stored)
    return model
