"""Whether a model has shown that its choices beat sending nothing."""

from dataclasses import dataclass
from statistics import NormalDist

POWER = 0.8


@dataclass(frozen=True)
class Proof:
    """The row of `uplift_proof`."""

    estimate: float | None  # None for a model that was stored with no evidence
    standard_error: float | None
    spread: float | None
    promised: float | None

    def falls_short_of(self, confidence: float) -> bool:
        if not confidence or self.estimate is None:
            return False
        return self.estimate <= NormalDist().inv_cdf(confidence) * (self.standard_error or 0)

    def clients_to_settle(self, confidence: float) -> int | None:
        """How many of the model's choices a test needs, if they gain what the scores promise."""
        if not (confidence and self.spread and self.promised):
            return None
        errors = NormalDist().inv_cdf(confidence) + NormalDist().inv_cdf(POWER)
        return int(float(f"{(errors * self.spread / self.promised) ** 2 + 1:.1e}"))
