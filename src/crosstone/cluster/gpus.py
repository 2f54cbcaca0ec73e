"""Which of a cluster's GPUs can score. Ray also counts Apple's and AMD's, which can't."""

from collections.abc import Callable

from crosstone.jobs.scorer import Scorer
from crosstone.methods.fitted import Model

# A student is unsure of these, so it passes them on to a pretrained network.
_TRIAL_TEXTS = ["It is what it is.", "Well, that was something.", "Slept like a log."]


def usable_gpus(load: Callable[[], Model]) -> int:
    """All of them, or none if the model runs on the processor of any node that has one."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    counts = {node["NodeID"]: int(node["Resources"].get("GPU", 0)) for node in nodes}
    trial = ray.remote(num_cpus=0, num_gpus=1)(_scores_on_gpu)
    trials = [
        trial.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, False)).remote(load)
        for node, count in counts.items()
        if count
    ]
    return sum(counts.values()) if all(ray.get(trials)) else 0


def _scores_on_gpu(load: Callable[[], Model]) -> bool:
    from crosstone.encoders.runtime import devices_in_use

    Scorer(load())(_TRIAL_TEXTS)
    return devices_in_use() == {"cuda"}
