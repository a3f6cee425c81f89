"""From files to one table of observations, with pictures in kelvin on one grid."""

import lazy_loader

# The helpers that `zoo` offers to plugins.
__getattr__, _, _ = lazy_loader.attach(
    __name__, ["geography", "land", "netcdf", "pictures", "tables", "wind"]
)
