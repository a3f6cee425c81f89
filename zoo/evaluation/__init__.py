"""Scores, their uncertainty, and comparisons on shared cases."""
