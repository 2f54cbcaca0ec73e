"""From the data to the weights file, in one resumable job."""

from collections.abc import Callable, Iterator
from pathlib import Path

from crosstone.encoders.fixed_texts import VECTORS, write_fixed
from crosstone.encoders.topics import MAPS
from crosstone.encoders.trained import WEIGHTS
from crosstone.files import Output
from crosstone.training.examples import Row, all_examples
from crosstone.training.export import write_weights
from crosstone.training.loop import Schedule, train
from crosstone.training.topics.fixed_texts import fixed_texts
from crosstone.training.topics.maps import write_maps
from crosstone.training.topics.remarks import remarks


def retrain(load: Callable[[str], list[Row]], folder: Path, schedule: Schedule) -> Path:
    """Write the weights into `folder`, where a checkpoint lets an interrupted run go on."""
    output = Output(folder / WEIGHTS.name, "weights")
    output.check()
    examples = list(all_examples(load))
    network = train(examples, schedule, folder / "checkpoint.pt")
    with output.drafting() as draft:
        write_weights(network, examples, draft)
    return output.path


def refit_topics(folder: Path) -> Iterator[Path]:
    """Write the vectors of the fixed texts, and the maps of the topic space, into `folder`."""
    writers: dict[Path, Callable[[Path], None]] = {
        VECTORS: lambda path: write_fixed(fixed_texts(), path),
        MAPS: lambda path: write_maps(list(remarks()), path),
    }
    for shipped, write in writers.items():
        output = Output(folder / shipped.name, "weights")
        output.check()
        with output.drafting() as draft:
            write(draft)
        yield output.path
