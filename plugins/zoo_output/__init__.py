"""Writers of estimates: CSV, JSON, CF netCDF and ATCF f-deck fixes."""

import zoo


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.writer("csv", "zoo_output.tables:Csv")
    register.writer("json", "zoo_output.tables:Json")
    register.writer("netcdf", "zoo_output.netcdf:NetCdf")
    register.writer("atcf", "zoo_output.fdeck:FDeck")
