"""The catalogue of models, strategies, suites, data sets and weights, as plain checked data."""

from zoo.registry.entries import Registry
from zoo.registry.nodes import Node

__all__ = ["Node", "Registry"]
