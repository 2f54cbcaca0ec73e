"""From the data to the weights file, in one resumable job."""

from collections.abc import Callable
from pathlib import Path

from crosstone.encoders.topics import MAPS
from crosstone.encoders.trained import WEIGHTS
from crosstone.files import Output
from crosstone.training.examples import Row, all_examples
from crosstone.training.export import write_weights
from crosstone.training.loop import Schedule, train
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


def refit_topics(folder: Path) -> Path:
    """Write the maps of the topic space into `folder`."""
    output = Output(folder / MAPS.name, "weights")
    output.check()
    with output.drafting() as draft:
        write_maps(list(remarks()), draft)
    return output.path
