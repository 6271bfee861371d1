"""Reading and writing edges, and handing them to other tools."""

import gzip

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from regulyn import InputError
from regulyn.io import EDGE_FORMATS, read_edges, read_gene_names, to_networkx, write_edges

EDGES = pd.DataFrame(
    {
        "source": ["A1", "NA", "=1+1", "A1"],
        "target": ["ARG5,6", '<b>"x"&', "007", "NA"],
        "weight": [0.875, 0.5, 0.25, 0.0],
        "sign": [1, -1, 1, -1],
        "effect": [1 / 3, -2e-9, np.nan, 0.0],
    }
)
PAIRS = [["A", "B"], ["A", "C"], ["B", "D"]]


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("A\tB\nA\tC\nB\tD\n", [1, 1, 1]),
        ("A;B\nA;C\nB;D\n", [1, 1, 1]),
        ("A B 0.5\nA C 0.25\nB D 0\n", [0.5, 0.25, 0]),
        ("A\tB\t+\nA\tC\t-\nB\tD\t+\n", [1, -1, 1]),
        ("A,B,Activation\nA,C,Repression\nB,D,Unknown\n", [1, -1, 1]),
        ("source,target,weight,sign\nA,B,0.5,1\nA,C,0.25,-1\nB,D,2,\n", [0.5, -0.25, 2]),
        ("source,target,sign\nA,B,1\nA,C,-1\nB,D,1\n", [1, -1, 1]),
        ("A,B,TRUE\nA,C,FALSE\nB,D,TRUE\n", [1, 0, 1]),
        ("A\tactivates\tB\nA\trepresses\tC\nB\tpp\tD\n", [1, -1, 1]),
        ("Known edges\n\nRegulator,Target gene\nA,B\nA,C\nB,D\n", [1, 1, 1]),
        (",importance,target,TF\n0,3,B,A\n1,2,C,A\n2,1,D,B\n", [3, 2, 1]),
        ("x\ty\tz\nA\tB\t3\nA\tC\t2\nB\tD\t1\n", [3, 2, 1]),
        ("A\tB\nB\t3\t0\nC\t-2\t0\nD\t0\t1\n", [3, -2, 1]),
        ("regulator,B,C,D\nA,3,2,0\nB,0,0,1\n", [3, 2, 1]),
        (",A,B,C,D\nA,0,1,1,0\nB,0,0,0,1\nC,0,0,0,0\nD,0,0,0,0\n", [1, 1, 1]),
        (",A,B,C,D\nA,0,0,0,0\nB,1,0,0,0\nC,1,0,0,0\nD,0,1,0,0\n", [1, 1, 1]),
    ],
)
def test_lists_and_matrices_of_edges(save, text, weights):
    edges = read_edges(save(text))
    assert edges[["source", "target"]].to_numpy().tolist() == PAIRS
    assert list(edges["weight"]) == weights


def test_names_that_look_like_numbers_or_headings_are_genes(save):
    assert read_edges(save("7157\t0042\t1\n4609\t7157\t0\n")).iloc[0].tolist() == [
        "7157",
        "0042",
        1,
    ]
    assert len(read_edges(save("Gene1\tGene2\nGene2\tGene1\n"))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A\nB\n", "one column"),
        ("A,B,\nA,C,1\nB,D,0\nB,C,0\n", "line 1, column 3: the weight is missing"),
        ("A,B,1\nA,C,x\nB,D,0\n", "line 2, column 3: 'x' is not a number. Give every edge"),
        (
            "target,A,B\nC,1,0\nD,x,1\nE,0,1\nF,0,1\nG,1,1\n",
            "line 3, column A: 'x' is not a number",
        ),
        ("A\tB\t1\nA\t\t1\nB\tC\t1\n", "line 2: an edge needs both"),
        ("A\tB\t1\nA\tC\thigh\nB\tC\t1\n", "line 2, column 3: 'high' is not a number"),
        (",A,B\nA,0,1\nB,1,0\n", "unclear which are the regulators"),
    ],
)
def test_bad_edges_are_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_edges(save(text))


@pytest.mark.parametrize(
    ("format", "name", "first_lines"),
    [
        (None, "e.tsv", "source\ttarget\tweight\tsign\teffect\nA1\tARG5,6\t0.875\t1\t0.33333334\n"),
        (None, "e.CSV", 'source,target,weight,sign,effect\nA1,"ARG5,6",0.875,1,0.33333334\n'),
        ("dream", "e.txt", "A1\tARG5,6\t0.875\n"),
        ("pySCENIC", "e.tsv", "TF\ttarget\timportance\n"),
        ("genie3", "e.tsv", "regulatoryGene\ttargetGene\tweight\n"),
        ("beeline", "e.csv", "Gene1\tGene2\tEdgeWeight\n"),
        (None, "e.sif", "A1\tactivates\tARG5,6\nNA\trepresses\t"),
    ],
)
def test_layouts(tmp_path, format, name, first_lines):
    write_edges(EDGES, tmp_path / name, format)
    assert (tmp_path / name).read_text().startswith(first_lines)


@pytest.mark.parametrize("name", ["e.tsv", "e.csv.gz", "e.xlsx"])
@pytest.mark.parametrize("format", sorted(set(EDGE_FORMATS) - {"graphml"}))
@pytest.mark.parametrize("count", [0, 4])
def test_what_is_written_reads_back(tmp_path, name, format, count):
    write_edges(EDGES[:count], tmp_path / name, format)
    back = read_edges(tmp_path / name)
    assert back.iloc[:, :2].to_numpy().tolist() == EDGES.iloc[:count, :2].to_numpy().tolist()
    if format != "sif":
        assert list(back["weight"].abs()) == list(EDGES["weight"][:count])


def test_gzip_is_real_and_repeatable(tmp_path):
    for name in ("a.tsv", "a.tsv.gz", "b.tsv.gz"):
        write_edges(EDGES, tmp_path / name)
    packed = (tmp_path / "a.tsv.gz").read_bytes()
    assert gzip.decompress(packed) == (tmp_path / "a.tsv").read_bytes()
    assert packed == (tmp_path / "b.tsv.gz").read_bytes()


def test_a_name_never_becomes_a_formula(tmp_path):
    write_edges(EDGES, tmp_path / "e.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "e.xlsx").active["A4"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_networkx_loads_our_graphml_and_our_graph(tmp_path):
    write_edges(EDGES, tmp_path / "e.graphml")
    for graph in (networkx.read_graphml(tmp_path / "e.graphml"), to_networkx(EDGES)):
        assert graph.is_directed() and graph.number_of_edges() == 4
        assert graph.edges["NA", '<b>"x"&'] == {"weight": 0.5, "sign": -1, "effect": -2e-9}


def test_decoupler_finds_the_active_regulator_from_our_file(tmp_path):
    decoupler = pytest.importorskip("decoupler")
    genes, signs = [f"g{k}" for k in range(20)], np.tile([1, -1], 10)
    edges = {"source": ["A"] * 10 + ["B"] * 10, "target": genes, "weight": 0.9, "sign": signs}
    write_edges(pd.DataFrame(edges), tmp_path / "net.tsv", "decoupler")
    changes = signs * (np.arange(20) < 10) + np.random.default_rng(0).normal(0, 0.1, 20)
    data = pd.DataFrame([changes], ["A is up"], genes)
    activity, _ = decoupler.mt.ulm(data, pd.read_csv(tmp_path / "net.tsv", sep="\t"))
    assert activity["A"].item() > 10 and abs(activity["B"].item()) < 1


def test_gene_names_skip_headers_descriptions_and_further_genes_of_a_probe(save):
    text = "Exported\n\nProbe ID,Symbol,Aliases,Description\n1_at,A1,X1|X2,binds to DNA\n"
    text += "2_at,B1 /// B2,,cuts the RNA\n3_at,---,,has no name\n"
    assert read_gene_names(save(text)) == [("1_at", "A1", "X1", "X2"), ("2_at", "B1")]


@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("priors/RegulationTwoColumnTable_Documented_2013927.tsv", 201_974, ["ABF1", "ABF1"]),
        (
            "priors/onlyDNABinding_RegulationMatrix_Documented_2020511.csv.gz",
            45_206,
            ["SMP1", "PAU8"],
        ),
        ("priors/yeast-motif-prior.tsv.gz", 71_865, ["YBR049C", "YAL069W"]),
        ("kemmeren/MacIsaac2.KO.txt", 3811, ["YHR206W", "YJL116C"]),
        ("dream3/Size10/DREAM3GoldStandard_InSilicoSize10_Ecoli1.txt", 90, ["G2", "G1"]),
    ],
)
def test_public_edges_load_as_published(public_data, file, count, first):
    edges = read_edges(public_data / file)
    assert (len(edges), edges.iloc[0, :2].tolist()) == (count, first)


def test_public_gene_names_load_as_published(public_data):
    assert ("YAL056W", "GPB2", "KRH1") in read_gene_names(
        public_data / "gene_names/SGD_features.tab"
    )
    probes = read_gene_names(public_data / "gene_names/GSE3431_gene_symbol.csv")
    assert probes[0] == ("10030_at", "NKP2")
