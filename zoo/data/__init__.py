"""From files to one table of observations, with pictures in kelvin on one grid."""
