"""From the data to the weights file, in one resumable job."""

from collections.abc import Callable
from pathlib import Path

from crosstone.encoders.trained import WEIGHTS
from crosstone.files import Output
from crosstone.training.examples import Row, all_examples
from crosstone.training.export import write_weights
from crosstone.training.loop import Schedule, train


def retrain(load: Callable[[str], list[Row]], folder: Path, schedule: Schedule) -> Path:
    """Write the weights into `folder`, where a checkpoint lets an interrupted run go on."""
    output = Output(folder / WEIGHTS.name, "weights")
    output.check()
    examples = list(all_examples(load))
    network = train(examples, schedule, folder / "checkpoint.pt")
    with output.drafting() as draft:
        write_weights(network, examples, draft)
    return output.path
