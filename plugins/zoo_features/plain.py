"""Sources that hand over what the data set already holds."""

import pandas as pd

import zoo
from zoo_features import ColumnsParams, ImageParams


class Image(ImageParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> zoo.Images:
        frames = inputs.centred(data.pictures(*self.channels))
        channels = tuple(self.channels)
        return zoo.Images(frames, data.southern, self.pixels, self.width_km, channels, self.magnify)


class Columns(ColumnsParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        names = [zoo.tables.plain_name(name) for name in self.names]
        for name in names:
            if name in data.labels:
                raise zoo.ZooError(f"'{name}' is a label, so no model may see it")
            if name not in data.table:
                raise zoo.ZooError(zoo.unknown("column", name, data.table.columns))
        return pd.DataFrame({name: data.column(name) for name in names})
