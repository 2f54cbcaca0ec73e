"""Scoring and analysing on a Ray cluster. docs/ray.md describes it."""

from crosstone.cluster.analysis import analyze_on_ray
from crosstone.cluster.job import predict_on_ray
from crosstone.cluster.session import local_ray
from crosstone.cluster.workers import BatchScorer

__all__ = ["BatchScorer", "analyze_on_ray", "local_ray", "predict_on_ray"]
