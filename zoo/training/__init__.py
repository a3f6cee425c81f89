"""The one trainer behind every network. `settings` is importable without torch."""
