"""Parameters of networks over a storm's past. Light enough for `zoo list`."""

from dataclasses import dataclass

from zoo.base.parameters import Count, NonNegative, Positive, param
from zoo.training.settings import Training


@dataclass
class SequenceTraining(Training):
    takes = "columns"

    epochs: Count = 5
    batch_size: Count = 128
    weight_decay: NonNegative = 0.3
    history_hours: Positive = param(96.0, "how far back it looks, at most")
    step_hours: Positive | None = param(
        None, "between the latest rows that it is shown; by default the training data's cadence"
    )
    favour_strong: NonNegative = param(
        0.0, "more weight for the strongest winds, which a plain fit underestimates"
    )
