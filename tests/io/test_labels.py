"""Perturbations, batches and samples as people label them."""

import anndata
import numpy as np
import pandas as pd
import pytest

from regulyn import InputError, read_experiment
from regulyn.io import read_edges, read_matrix

GENES = ["Gata1", "MYC", "NKX2-5", "WT1", "ctl-1", "SHH", "ARG5,6", "ΔNp63"]


def matrix(samples):
    values = np.random.default_rng(0).normal(0, 1, (len(GENES), len(samples)))
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), samples)


def design(**columns):
    sheet = pd.DataFrame(columns)
    sheet.insert(0, "sample", [f"s{row}" for row in sheet.index])
    data = read_experiment(expression=matrix(list(sheet["sample"])), samples=sheet)
    return data.samples.set_index("sample").sort_index()


@pytest.mark.parametrize(
    ("label", "genes", "kind"),
    [
        ("Gata1 KO", ("Gata1",), "knockout"),
        ("gata1Δ", ("Gata1",), "knockout"),
        ("Gata1-/-", ("Gata1",), "knockout"),
        ("Gata1(+/-)", ("Gata1",), "knockdown"),
        ("Gata1+/+", (), "control"),
        ("MYC_OE", ("MYC",), "overexpression"),
        ("NKX2-5-KD", ("NKX2-5",), "knockdown"),
        ("shMYC-2", ("MYC",), "knockdown"),
        ("sgMYC_g2", ("MYC",), None),
        ("MYC_Gata1", ("Gata1", "MYC"), None),
        ("Tal1 KO", ("Tal1",), "knockout"),
        ("Gata1 KO cells", ("Gata1",), "knockout"),
        ("Tal1 mutant", ("Tal1",), None),
        ("Gata1 Tal1 KO", ("Gata1", "Tal1"), "knockout"),
        ("sex lethal", ("sex lethal",), None),
        ("Tal1_KO", ("Tal1",), "knockout"),
        ("SPBC_0001", ("SPBC_0001",), None),
        ("non-targeting_12", (), "control"),
        ("sgCtrl2", (), "control"),
        ("WT_1", (), "control"),
        *[(gene, (gene,), None) for gene in GENES],
    ],
)
def test_a_label_gives_its_genes_and_kind(label, genes, kind):
    found = design(perturbed=["WT", label]).loc["s1"]
    assert found["perturbed"] == genes
    assert found["perturbation"] == kind or kind is None


@pytest.mark.parametrize(
    ("column", "label", "genes"),
    [
        ("genotype", "MYC", ("MYC",)),
        ("condition", "MYC_KO", ("MYC",)),
        ("condition", "SHH", ()),
        ("strain", "BY4741", ()),
    ],
)
def test_another_column_counts_only_if_it_speaks_of_perturbed_genes(column, label, genes):
    assert design(**{column: ["WT", label]}).loc["s1", "perturbed"] == genes


def test_slips_in_a_label_make_no_new_batch():
    labels = ["Run A", "Run A", "run a", "Run\u00a0A", "Run A.", "Run A+"]
    assert list(design(batch=labels)["batch"]) == ["Run A"] * 5 + ["Run A+"]


@pytest.mark.parametrize("form", ["star/{}.sorted.bam", "/x/{}/Aligned.sortedByCoord.out.bam"])
def test_columns_may_be_named_after_alignment_files(form):
    sheet = pd.DataFrame({"sample": ["a-1", "a-2", "b"], "perturbed": ["", "", "MYC"]})
    files = matrix(list(map(form.format, sheet["sample"])))
    expected = read_experiment(expression=matrix(list(sheet["sample"])), samples=sheet)
    found = read_experiment(expression=files, samples=sheet)
    np.testing.assert_array_equal(found.values, expected.values)


def test_ensembl_versions_do_not_hinder_a_match():
    versioned = matrix(["s1", "s2"]).rename({"MYC": "ENSG00000136997.21"})
    data = read_experiment(expression=versioned, regulators=["ENSG00000136997"])
    assert data.regulators == ("ENSG00000136997.21",)


@pytest.mark.parametrize("columns", [["perturbation"], ["guide"], ["gene", "perturbation"]])
def test_the_guides_of_one_gene_are_pooled(columns):
    guides = ["MYC_1", "MYC_2", "NonTargeting_1", "NonTargeting_2", ""] * 30
    obs = pd.DataFrame(dict.fromkeys(columns, guides), [f"c{k}" for k in range(150)], dtype=object)
    counts = np.random.default_rng(0).poisson(5, (150, len(GENES)))
    data = read_experiment(expression=anndata.AnnData(counts, obs, pd.DataFrame(index=GENES)))
    assert set(data.samples["perturbed"]) == {(), ("MYC",)}
    assert (data.samples["perturbation"] == "control").sum() == 3


def test_one_workbook_holds_both_the_matrix_and_its_sheet(tmp_path):
    book, values = tmp_path / "study.xlsx", matrix([1, 2])
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"sample": [1, 2], "perturbed": ["WT", "MYC"]}).to_excel(
            writer, sheet_name="Metadata", index=False
        )
        values.to_excel(writer, sheet_name="Table S1")
    assert list(read_experiment(expression=book, samples=book).samples["sample"]) == ["1", "2"]
    np.testing.assert_allclose(read_matrix(book).values, values)


@pytest.mark.parametrize("rows", [0, 8])
def test_a_stray_cell_in_a_workbooks_far_corner_is_refused(tmp_path, rows):
    with pd.ExcelWriter(tmp_path / "far.xlsx", engine="openpyxl") as writer:
        matrix(["a", "b"])[:rows].to_excel(writer, header=bool(rows), index=False)
        writer.sheets["Sheet1"]["XFD1048576"] = 1
    with pytest.raises(InputError, match="limit"):
        read_matrix(tmp_path / "far.xlsx")


def test_a_first_edge_with_a_bad_weight_is_no_header(save):
    with pytest.raises(InputError, match="line 1, column 3: '#REF!' is not a number"):
        read_edges(save("A\tB\t#REF!\nA\tC\t1\nB\tC\t0\n"))


def test_counts_without_gene_names_do_not_lose_a_sample_to_the_labels(save):
    counts = save("a,b,c\n10,20,30\n45,51,60\n7,8,9\n100,90,80\n")
    with pytest.raises(InputError, match="first column is the sample 'a'"):
        read_experiment(expression=counts, samples=pd.DataFrame({"sample": list("abc")}))
