import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import regulyn
from regulyn import InputError, read_experiment

GENES = [f"g{k}" for k in range(30)]


@pytest.fixture(scope="module", autouse=True)
def plain_strings():
    """Not every anndata can write the strings of pandas 3."""
    with pd.option_context("future.infer_string", False):
        yield


@pytest.fixture(scope="module")
def screen():
    """Single cells in which knocking out gene k also quarters gene k + 10."""
    rng = np.random.default_rng(0)
    guides = rng.permutation(["control"] * 300 + GENES[:10] * 90)
    rates = np.tile(rng.uniform(3, 12, 30), (len(guides), 1))
    for k in range(10):
        rates[guides == GENES[k]] *= np.where(np.arange(30) == k + 10, 0.25, np.arange(30) != k)
    counts = rng.poisson(rates * np.exp(rng.normal(0, 0.5, (len(guides), 1))))
    obs = pd.DataFrame({"perturbed": guides}, [f"cell{k}" for k in range(len(guides))])
    return anndata.AnnData(sparse.csr_matrix(counts), obs, pd.DataFrame(index=GENES))


def test_cells_are_pooled_into_equal_pseudo_replicates(screen):
    data = read_experiment(expression=screen)
    assert data.samples["perturbation"].value_counts().to_dict() == {"knockout": 30, "control": 10}
    assert "1,200 cells were summed" in " ".join(data.notes)


@pytest.mark.parametrize("logged", [False, True])
def test_a_screen_gives_its_edges(screen, logged):
    cells = screen.copy()
    if logged:
        cells.X = np.log1p(cells.X.toarray() / cells.X.toarray().sum(1, keepdims=True) * 200)
    edges = regulyn.infer(read_experiment(expression=cells)).select(fdr=0.1).edges
    assert len(edges) <= 13
    found = set(edges[["source", "target", "sign"]][:10].itertuples(index=False, name=None))
    assert found == {(f"g{k}", f"g{k + 10}", 1) for k in range(10)}


def test_storage_order_and_column_name_change_nothing(screen, tmp_path):
    expected = read_experiment(expression=screen).values
    other = screen[::-1, ::-1].copy()
    other.X = other.X.toarray().astype(np.float32)
    guides = other.obs["perturbed"].to_numpy(object)
    for column in ("perturbation", "target_gene", "anything"):
        other.obs = pd.DataFrame({"sample": "donor", column: guides}, other.obs_names)
        np.testing.assert_array_equal(read_experiment(expression=other).values, expected)
    other.write_h5ad(tmp_path / "screen.h5ad")
    np.testing.assert_array_equal(
        read_experiment(expression=tmp_path / "screen.h5ad").values, expected
    )


def test_cells_without_a_guide_are_no_controls(screen):
    cells = screen.copy()
    cells.obs["perturbed"] = cells.obs["perturbed"].mask(cells.obs["perturbed"] == "g0")
    kinds = read_experiment(expression=cells).samples["perturbation"]
    assert kinds.value_counts().to_dict() == {"knockout": 27, "control": 10, "": 3}


def test_bulk_samples_are_not_pooled():
    data = regulyn.simulate(10, replicates=2).experiment
    obs = data.samples.assign(perturbed=data.samples["perturbed"].map(",".join))
    bulk = anndata.AnnData(data.values, obs.set_index("sample"), pd.DataFrame(index=data.genes))
    np.testing.assert_array_equal(read_experiment(expression=bulk).values, data.values)


def test_a_damaged_file_is_named(save):
    with pytest.raises(InputError, match=r"cells.h5ad: this is not a readable"):
        read_experiment(expression=save("text", "cells.h5ad"))
