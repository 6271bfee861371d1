import numpy as np
import pandas as pd
import pytest

from regulyn import InputError, read_experiment
from regulyn.io.scale import guess_scale

RNG = np.random.default_rng(0)
LOG_LEVELS = RNG.normal(8, 2, 300) + RNG.normal(0, 0.2, (20, 300))
DEPTHS = np.exp(RNG.normal(0, 0.6, (20, 1)))
COUNTS = RNG.poisson(2**LOG_LEVELS * DEPTHS)
BOUNDED = RNG.random(300) + RNG.normal(0, 0.05, (20, 300))


def read(values, **options):
    names = [f"s{row}" for row in range(len(values))]
    frame = pd.DataFrame(values, pd.Index(names, name="sample")).rename(columns="g{:03}".format)
    data = read_experiment(expression=frame, **options)
    return data, data.values[pd.Index(data.samples["sample"]).get_indexer(names)]


@pytest.mark.parametrize("unit", [1e-3, 1, 1000, 1e9])
@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (BOUNDED, "linear"),
        (BOUNDED.clip(0), "linear"),
        (2**LOG_LEVELS, "intensities"),
        (2**LOG_LEVELS - 20, "intensities"),
        (LOG_LEVELS + 2, "log"),
        (LOG_LEVELS - LOG_LEVELS.mean(axis=0), "log"),
        (LOG_LEVELS - 20, "log"),
    ],
)
def test_the_verdict_does_not_depend_on_units(values, scale, unit):
    assert guess_scale(values * unit) == scale


@pytest.mark.parametrize(
    ("values", "word"), [(COUNTS, "counts"), (2**LOG_LEVELS * DEPTHS, "intensities")]
)
def test_depth_is_removed_and_fold_changes_are_kept(values, word):
    values = values.copy()
    abundant = LOG_LEVELS.mean(axis=0).argmax()
    values[0, abundant] *= 64
    data, treated = read(values)
    assert data.scale == "log" and word in " ".join(data.notes)
    changes = treated - np.median(treated, axis=0)
    assert np.abs(np.median(changes, axis=1)).max() < 0.08
    assert changes[0, abundant] == pytest.approx(6, abs=0.6)


def test_a_shallow_sample_does_not_look_like_a_response():
    rng = np.random.default_rng(1)
    depths = np.array([0.05] + [1] * 19)[:, None]
    values = read(rng.poisson(depths * rng.uniform(1, 20, 2000)))[1]
    z = (values[0] - values[1:].mean(axis=0)) / values[1:].std(axis=0)
    assert abs(z.mean()) < 0.2 and np.mean(np.abs(z) > 3) < 0.01


def test_intensities_in_another_unit_give_the_same_values():
    np.testing.assert_allclose(read(2**LOG_LEVELS * 1000)[1], read(2**LOG_LEVELS)[1])


@pytest.mark.parametrize("values", [LOG_LEVELS, np.log2(COUNTS // 100 + 1), BOUNDED])
def test_log_and_bounded_values_are_left_alone(values):
    np.testing.assert_array_equal(read(values)[1], values)


def test_missing_counts_stay_missing():
    values = np.where(RNG.random(COUNTS.shape) < 0.1, np.nan, COUNTS)
    np.testing.assert_array_equal(np.isnan(read(values)[1]), np.isnan(values))


def test_the_verdict_can_be_overridden():
    data, values = read(COUNTS, scale="linear")
    assert data.scale == "linear"
    np.testing.assert_array_equal(values, COUNTS)
    with pytest.raises(InputError, match="cannot be counts"):
        read(LOG_LEVELS - 20, scale="counts")
    with pytest.raises(InputError, match="Choose from auto"):
        read(COUNTS, scale="tpm")


def test_a_sample_without_reads_is_named():
    with pytest.raises(InputError, match="'s0' has only zeros"):
        read(COUNTS * (np.arange(20) > 0)[:, None])
