"""Run history in MLflow."""
