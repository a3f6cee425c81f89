"""Tropical cyclone intensity from infrared satellite images.

The public names stand in __init__.pyi. Each is imported on first use, so listing stays quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
