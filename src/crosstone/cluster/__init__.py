"""Scoring many files on a Ray cluster. docs/ray.md describes it."""

from crosstone.cluster.job import predict_on_ray
from crosstone.cluster.session import local_ray
from crosstone.cluster.workers import BatchScorer

__all__ = ["BatchScorer", "local_ray", "predict_on_ray"]
