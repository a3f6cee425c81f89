"""The shipped models. Their cards are under `weights` in registry.yaml."""
