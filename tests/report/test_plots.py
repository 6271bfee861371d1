"""The plots show the numbers that they claim to."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import precision_recall_curve

import regulyn
from regulyn import InputError, plots
from regulyn.linear_model import lasso_path
from regulyn.network import fitted_course

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def simulation():
    return regulyn.simulate(15, 1, series=4, replicates=2)


@pytest.fixture(scope="module")
def network(simulation):
    return regulyn.infer(simulation.experiment, "zscore")


def dots(figure):
    figure.savefig(io.BytesIO(), format="png")
    return [np.asarray(points.get_offsets()) for points in figure.axes[0].collections]


def test_the_network_has_a_label_a_gene_and_an_arrow_an_edge(network):
    axes, best = network.plot(top=9).axes[0], network.edges[:9]
    assert {text.get_text() for text in axes.texts} == {*best["source"], *best["target"]}
    assert len(axes.patches) == 9
    assert network.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="from 1 to"):
        network.plot(top=10**6)


def test_a_name_is_never_read_as_a_formula():
    edges = pd.DataFrame({"source": [r"$\frac{$"], "target": ["a\0b"], "weight": [1.0]})
    assert len(dots(plots.plot_network(edges))[0]) == 2


def test_the_precision_recall_curve_is_scikit_learns(network, simulation):
    marked = network.edges.merge(simulation.gold, "left", ["source", "target"], indicator=True)
    precision, recall, _ = precision_recall_curve(marked["_merge"] == "both", -marked.index)
    drawn = plots.plot_curves(network, simulation.gold).axes[0].lines[0].get_xydata()
    np.testing.assert_allclose(drawn, np.column_stack([recall, precision])[-2::-1])


def test_the_response_sets_the_perturbed_samples_apart(simulation):
    data = simulation.experiment
    is_hit = data.samples["perturbed"].isin([("G1",)]) & (
        data.samples["perturbation"] == "knockout"
    )
    knockouts = dots(plots.plot_response(data, "G1", "G2"))[2]
    np.testing.assert_array_equal(knockouts[:, 1], data.values[is_hit, data.position["G2"]])
    with pytest.raises(InputError, match="no edge"):
        plots.plot_response(data, "G1", "G99")


def test_the_course_shows_measurements_and_their_fit(network):
    course = fitted_course(network, "G2").query("series == series.iloc[0]")
    figure = plots.plot_course(course)
    np.testing.assert_array_equal(dots(figure)[0], course[["time", "measured"]])
    np.testing.assert_array_equal(figure.axes[0].lines[0].get_ydata(), course["fitted"])


def test_the_checks_plot_each_sample(simulation):
    data = simulation.experiment
    assert [len(points) for points in dots(plots.plot_own_effects(data))] == [30, 0, 30, 0]
    assert len(dots(plots.plot_replicates(data))[0]) >= 60
    components = PCA(2, svd_solver="full").fit_transform(data.values)
    np.testing.assert_allclose(abs(dots(plots.plot_samples(data))[0]), abs(components), atol=1e-8)


def test_the_path_names_its_largest_coefficient_first():
    X = np.random.default_rng(0).normal(size=(40, 12))
    alphas, coefs, _ = lasso_path(X, 3 * X[:, 4] + X[:, 7])
    line = plots.plot_path(alphas, coefs, list("abcdefghijkl")).axes[0].lines[0]
    assert line.get_label() == "e"
    np.testing.assert_array_equal(line.get_ydata(), coefs[4])
    with pytest.raises(InputError, match="shape"):
        plots.plot_path(alphas, coefs.T)


def test_predictions_have_their_error_bars_and_sources_their_weights():
    figure = plots.plot_predictions(pd.DataFrame([[1.0, 2.0]], ["g"]), pd.Series([0.5]))
    bars = np.array(figure.axes[0].collections[0].get_segments())
    np.testing.assert_array_equal(bars[..., 1], [[0.5, 1.5], [1.5, 2.5]])
    figure = plots.plot_source_weights(pd.Series({"a": 0.25, "b": 0.0}))
    assert [bar.get_width() for bar in figure.axes[0].patches] == [0.25, 0]
