"""Everything that can be varied in a simulation."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from regulyn.errors import InputError

MAX_GENES = 50_000
MAX_VALUES = 1_000_000_000


def _within(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """Levels run from 0 to 1 before measurement; time is in units of which a half-life has 25."""

    genes: int = _within(100, 2, MAX_GENES)

    # The network
    regulator_share: float = _within(0.3, 0, 1)
    """The share of genes that may have targets."""
    in_degree: float = _within(2.0, 0, 20)
    """The mean number of regulators of a regulated gene; below 1, the share of such genes."""
    hub_spread: float = _within(1.1, 0, 3)
    """The s.d. of the regulators' log popularity."""
    module_size: int = _within(40, 1, MAX_GENES)
    feed_forward: float = _within(0.25, 0, 1)
    """The chance that a further regulator is a regulator of one already chosen."""
    co_regulation: float = _within(0.3, 0, 1)
    """The chance that a further regulator is one that works with those chosen elsewhere."""
    feedback: float = _within(0.05, 0, 1)
    """The weight of edges that run against the hierarchy."""

    # The kinetics
    repression: float = _within(0.45, 0, 1)
    """The share of modules that silence their gene."""
    sign_loyalty: float = _within(0.0, 0, 1)
    """The chance that a module acts as its first regulator usually does."""
    constitutive_share: float = _within(0.85, 0, 1)
    """The share of genes without regulators that are fully on; the rest have a random level."""
    cooperativity: float = _within(3.0, 1, 10)
    """The typical Hill coefficient."""
    threshold: float = _within(0.5, 0.01, 2)
    """The mean regulator level of half effect."""
    tuned_thresholds: bool = False
    """Whether thresholds are relative to each regulator's wild-type level."""
    protein_delay: float = _within(1.0, 0, 10)
    """A protein's half-life relative to a transcript's; 0 for none."""
    intrinsic_noise: float = _within(0.05, 0, 1)

    # The experiments. A share of 1 perturbs every gene; smaller shares take regulators first.
    controls: int = _within(1, 0, 10_000)
    knockouts: float = _within(1.0, 0, 1)
    knockdowns: float = _within(1.0, 0, 1)
    knockdown_level: float = _within(0.5, 0, 1)
    """What a knockdown leaves of a gene's production."""
    overexpressions: float = _within(0.0, 0, 1)
    double_knockouts: int = _within(0, 0, 100_000)
    replicates: int = _within(1, 1, 100)
    multifactorial: int = _within(0, 0, 100_000)
    push: float = _within(0.25, 0, 2)
    """The s.d. of the hidden shift of every gene's production in a multifactorial sample."""
    signals: int = _within(0, 0, 100)
    """The number of signals that push several regulators at once, beside each gene's own shift."""
    hidden_activity: float = _within(0.0, 0, 3)
    """The s.d. of a hidden shift of each protein's log activity wherever there is a push."""
    series: int = _within(10, 0, 10_000)
    points: int = _within(21, 2, 10_000)
    interval: float = _within(50.0, 0.01, 1000)
    random_starts: bool = False
    """Whether series relax from random states, rather than leave the wild type under a push."""
    varied_conditions: bool = False
    """Whether each series also starts from, and stays in, a multifactorial condition of its own."""
    pushed_share: float = _within(0.33, 0, 1)
    push_duration: float = _within(0.5, 0, 1)
    """The share of a series for which its push lasts."""

    # The measurement
    additive_noise: float = _within(0.003, 0, 1)
    relative_noise: float = _within(0.08, 0, 2)
    tail_degrees: float = _within(1000.0, 1, 1000)
    """Degrees of freedom of the noise's t distribution; 1000 is as good as normal."""
    noise_spread: float = _within(0.0, 0, 2)
    """The s.d. of the log noise level, between genes and between samples."""
    scale_spread: float = _within(0.0, 0, 5)
    """The s.d. of the genes' log scale."""
    shared_responses: int = _within(0, 0, 1000)
    """The number of expression programmes that many samples show, whatever was perturbed."""
    shared_strength: float = _within(0.1, 0, 2)
    side_effects: float = _within(0.0, 0, 1)
    """The share of genes that a typical strain moves by routes outside the network."""
    batches: int = _within(1, 1, 1000)
    """Strains, controls and other samples are dealt at random to this many unrecorded batches."""
    batch_effect: float = _within(0.3, 0, 2)
    """The s.d. of the log factor by which one of several batches changes a gene."""
    log_scale: bool = False

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            low, high = setting.metadata.get("range", (False, True))
            kind = Real if setting.type is float else Integral
            if not (isinstance(value, kind) and low <= value <= high):
                noun = {float: "a number", int: "a whole number"}.get(setting.type, "a value")  # type: ignore[arg-type]
                raise InputError(f"{setting.name} is {value!r}. Give {noun} from {low} to {high}.")
        single = (self.knockouts + self.knockdowns + self.overexpressions) * self.genes
        samples = (single + self.double_knockouts) * self.replicates + self.controls
        samples += self.multifactorial + self.series * self.points
        if not 0 < samples * self.genes <= MAX_VALUES:
            raise InputError(
                f"These settings give {samples * self.genes:,.0f} values, and a simulation holds "
                f"from 1 to {MAX_VALUES:,}. Change the number of genes or of experiments."
            )


DESIGNS: dict[str, dict[str, Any]] = {
    "dream4": {},
    "dream3": {
        "threshold": 0.2,
        "tuned_thresholds": True,
        "protein_delay": 0.0,
        "intrinsic_noise": 0.0,
        "series": 46,
        "interval": 10.0,
        "random_starts": True,
        "additive_noise": 0.05,
        "relative_noise": 0.0,
    },
    "multifactorial": {
        "controls": 0,
        "knockouts": 0.0,
        "knockdowns": 0.0,
        "multifactorial": 100,
        "series": 0,
    },
}
"""Changes to the defaults that imitate each challenge's experiments."""
