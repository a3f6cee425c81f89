"""Makes up for the lag of estimates that were learned from a storm's past."""

import numpy as np

import zoo
from zoo_aidt import LeadParams


class Lead(LeadParams):
    def predict(self, x: zoo.Sequences) -> zoo.Array:
        past = zoo.Timeline(x.storm, x.hours).decayed_mean(x.wind, self.hours)
        return np.asarray(x.wind + self.share * (x.wind - past))
