"""Sources that hand over what the data set already holds."""

import pandas as pd

import zoo
from zoo_features import ColumnsParams, ImageParams


class Image(ImageParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> zoo.Images:
        frames = inputs.centred(data.pictures(*self.channels))
        view = self.pixels, self.width_km, tuple(self.channels), self.magnify
        images = zoo.Images(frames, data.southern, *view)
        return images.with_past(zoo.Timeline(data.storm, data.hours), self.past_hours)


class Columns(ColumnsParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        names = [zoo.tables.plain_name(name) for name in self.names]
        for name in names:
            if name in data.labels:
                raise zoo.ZooError(f"'{name}' is a label, so no model may see it")
            if name not in data.table:
                raise zoo.ZooError(zoo.unknown("column", name, data.table.columns))
        return pd.DataFrame({name: data.column(name) for name in names})
