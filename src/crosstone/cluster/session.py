"""Starting or joining Ray, without the connections that it makes by default."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from unittest.mock import patch

from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra

_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0"}


def require_ray() -> None:
    with needs_extra("ray", "Scoring on Ray"):
        import ray  # noqa: F401


def _without_command_line() -> AbstractContextManager[object]:
    """Ray records the command line, and fails if a file name in it is not UTF-8."""
    return patch("ray._private.utils.get_entrypoint_name", return_value="crosstone")


@contextmanager
def loopback_only() -> Iterator[None]:
    """Ray nodes that start in this block listen on loopback, and contact nothing else."""
    require_ray()
    from ray._private import ray_constants
    from ray._private.node import Node

    with (
        # Despite its name, this setting keeps Ray on loopback on Linux too. Ray reads it on
        # import, so this process needs the constant and its children the variable.
        patch.dict(os.environ, _NO_REPORTS | {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # With the dashboard and usage reports off, this process has one job left: it asks cloud
        # metadata addresses where it runs. Ray has no setting for that.
        patch.object(Node, "start_api_server"),
    ):
        yield


@contextmanager
def local_ray(**options: object) -> Iterator[None]:
    """A Ray on this machine alone, for the length of a `with` block.

    It listens on loopback and contacts nothing else, so it has no dashboard.

    Parameters
    ----------
    **options
        Keywords of `ray.init`, such as `num_cpus`.

    Yields
    ------
    None
        Inside the block, Ray's functions use this Ray.
    """
    with loopback_only(), _without_command_line():
        import ray

        with ray.init("local", include_dashboard=False, logging_level=logging.ERROR, **options):  # type: ignore[arg-type]
            yield


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """The Ray that this process already uses, else the one at `address`, else a local one."""
    require_ray()
    import ray

    if ray.is_initialized():
        yield
    elif address in (None, "", "local"):
        with local_ray():
            yield
    else:
        with patch.dict(os.environ, _NO_REPORTS), _without_command_line():
            try:
                session = ray.init(address, logging_level=logging.ERROR)
            except (ConnectionError, ValueError) as error:
                raise CrosstoneError(
                    f"Can't join a Ray cluster at {address}: {error}\n"
                    "Run this on one of its nodes, with the head's HOST:PORT or `auto`."
                ) from error
            with session:
                yield
