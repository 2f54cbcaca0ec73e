"""From the data to each file of weights that ships."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import safetensors.numpy

from crosstone.encoders import compact, fixed_texts, static, topics, trained
from crosstone.errors import CrosstoneError
from crosstone.files import Output
from crosstone.model import skimmer
from crosstone.training.compact.distillation import distil
from crosstone.training.compact.lessons import Lessons, token_features
from crosstone.training.examples import Example, Row, all_examples
from crosstone.training.export import write_weights
from crosstone.training.loop import Schedule, train
from crosstone.training.student import train_student
from crosstone.training.topics.fixed_texts import fixed_texts as texts_to_fix
from crosstone.training.topics.maps import write_maps
from crosstone.training.topics.remarks import remarks
from crosstone.training.topics.tokens import write_tokens


def retrain(part: str, load: Callable[[str], list[Row]], folder: Path) -> Iterator[Path]:
    """Write the files of one `part` into `folder`. `load` gives a public set's records."""
    parts: dict[str, dict[Path, Callable[[Path], object]]] = {
        "encoder": {
            trained.WEIGHTS: lambda path: _write_encoder(list(all_examples(load)), folder, path)
        },
        "compact": {compact.WEIGHTS: lambda path: _write_compact(list(all_examples(load)), path)},
        "student": {skimmer.WEIGHTS: lambda path: _write_student(list(all_examples(load)), path)},
        "topics": {
            fixed_texts.VECTORS: lambda path: fixed_texts.write_fixed(texts_to_fix(), path),
            topics.MAPS: lambda path: write_maps(list(remarks()), path),
        },
        "tokens": {static.TABLE: lambda path: write_tokens(all_examples(load), remarks(), path)},
    }
    if part not in parts:
        raise CrosstoneError(f"The part to train must be one of {', '.join(parts)}, not {part!r}.")
    for shipped, write in parts[part].items():
        output = Output(folder / shipped.name, "weights")
        output.check()
        with output.drafting() as draft:
            write(draft)
        yield output.path


def _write_encoder(examples: Sequence[Example], folder: Path, path: Path) -> None:
    """A checkpoint in `folder` lets an interrupted run go on."""
    write_weights(train(examples, Schedule(), folder / "checkpoint.pt"), examples, path)


def _write_student(examples: Sequence[Example], path: Path) -> None:
    path.write_bytes(safetensors.numpy.save(train_student(examples).to_stored().arrays))


def _write_compact(examples: Sequence[Example], path: Path) -> None:
    sources = [example.source for example in examples]
    path.write_bytes(distil(Lessons.of(examples), sources, token_features()).exported())
