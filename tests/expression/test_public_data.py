"""Accuracy on the DREAM3 expression challenge, and on genes hidden in its other strains."""

import pytest
from hidden_genes import CHALLENGE, GOLD, strain, yeast_sources

import regulyn


def spearman(folder, **options):
    return regulyn.score(regulyn.predict(folder / CHALLENGE, **options), folder / GOLD).spearman


@pytest.mark.parametrize(("method", "published"), [("knn", 0.558), ("least_l2", 0.535)])
def test_published_figures_are_reproduced(public_data, method, published):
    assert spearman(public_data, method=method) == pytest.approx(published, abs=0.015)


def test_the_default_beats_the_paper(public_data):
    assert spearman(public_data) >= 0.68
    assert spearman(public_data, **yeast_sources(public_data)) >= 0.70


@pytest.mark.parametrize("name", ["gcn4", "leu3"])
def test_the_default_is_best_on_hidden_genes(public_data, name):
    tasks = [strain(public_data, name, seed) for seed in range(3)]
    default, paper, knn = (
        sum(1 - task.spearman(task.predict(method=method)) for task in tasks)
        for method in ("adaptive", "gustafsson", "knn")
    )
    assert default < min(paper, 0.7 * knn)
