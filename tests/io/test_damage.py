"""Whatever is done to a file, a reader gives a sound result or an InputError."""

import contextlib
import gzip
import io
import zipfile
from itertools import zip_longest

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regulyn import InputError, read_experiment
from regulyn.io import read_edges, read_gene_names, read_matrix, write_table

MATRIX = (
    b"gene\tname\ta\tb\tc\td\nG1\tX\t0.5\t0\t1.5\t2\nG2\tY\t0.25\t3\tNA\t1\nG3\tZ\t1\t2\t3\t0\n"
)
SHEET = b"sample,perturbed,perturbation,series,time\na,,control,,\nb,G1,ko,,\nc,,,s,0\nd,,,s,5\n"
FILES = {
    "expression": MATRIX,
    "samples": SHEET,
    "metadata": b"prevCol\tdel.t\tcondName\nNA\tNA\ta\na\t5\tb\nb\t5\tc\nNA\tNA\td\n",
    "knockouts": b'"strain"\t"G1"\t"G2"\n"wt"\t0.8\t0.6\n"G1(-/-)"\t0\t0.1\n"G2(-/-)"\t0.7\t0\n',
    "knockdowns": b"G1;G2\n0,4;0,1\n0,7;0,3\n",
    "timeseries": b"Time\tG1\tG2\n\n0\t0.1\t0.2\n10\t0.3\t0.4\n\n0\t0.5\t0.6\n5\t0\t0.8\n",
    "prior": b"source\ttarget\tweight\nG1\tG2\t1\nG2\tG3\t0.5\n",
    "prior matrix": b"G1\tG2\nG1\t0\t1\nG2\t1\t0\nG3\t1\t0\n",
    "regulators": b"G1\nG2\n",
    "gene_names": b"id,name,alias\nG1,A,B|C\nG2,D,\n",
}
PIECES = [b"", b"\t", b"\n", b"\r", b",", b";", b" ", b'"', b"\0", b"\xff", b"-", b"#", b"NA"]
PIECES += [b"1e999", b"9" * 30, b"True", b"PREDICT", b"\n\n\t\t\n", "\u00b2\u00a0".encode()]
DAMAGE = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 5, 20, 999]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)
EXAMPLES = 60


def damaged(content, damage):
    for share, length, piece in damage:
        start = int(share * len(content))
        content = content[:start] + piece + content[start + length :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    (folder / "matrix").write_bytes(MATRIX)
    (folder / "sheet").write_bytes(SHEET)
    return folder


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=EXAMPLES)
@given(damage=DAMAGE)
def test_damaged_text(folder, kind, damage):
    role = {"metadata": "samples", "prior matrix": "prior"}.get(kind, kind)
    (folder / "file").write_bytes(damaged(FILES[kind], damage))
    inputs = {"expression": folder / "matrix", "samples": folder / "sheet"}
    if role in ("knockouts", "knockdowns", "timeseries"):
        inputs = {}
    try:
        data = read_experiment(**inputs | {role: folder / "file"})
    except InputError as error:
        assert "\n" not in str(error)
        return
    assert data.values.shape == (len(data.samples), len(set(data.genes)))
    assert not np.isinf(data.values).any()
    assert all(data.samples["time"][rows].nunique() > 1 for rows in data.series)


@pytest.mark.parametrize("packing", ["gzip", "xlsx"])
@given(damage=DAMAGE)
def test_a_damaged_archive_gives_the_right_numbers_or_an_error(folder, packing, damage):
    expected = read_matrix(folder / "matrix").values
    packed = io.BytesIO(gzip.compress(MATRIX, mtime=0))
    if packing == "xlsx":
        expected.to_excel(packed := io.BytesIO())
    (folder / "file").write_bytes(damaged(packed.getvalue(), damage))
    with contextlib.suppress(InputError):
        np.testing.assert_array_equal(read_matrix(folder / "file").values, expected)


@settings(max_examples=EXAMPLES)
@given(damage=DAMAGE, member=st.sampled_from(["sheet1.xml", "sharedStrings.xml", "workbook.xml"]))
def test_a_workbook_with_damaged_parts_gives_a_result_or_an_error(folder, damage, member):
    read_matrix(folder / "matrix").values.to_excel(packed := io.BytesIO(), engine="openpyxl")
    with zipfile.ZipFile(packed) as whole, zipfile.ZipFile(folder / "file", "w") as book:
        for name in whole.namelist():
            book.writestr(name, damaged(whole.read(name), damage * name.endswith(member)))
    with contextlib.suppress(InputError):
        assert not np.isinf(read_matrix(folder / "file").values).any(axis=None)


CELLS = st.one_of(
    st.none(), st.booleans(), st.floats(), st.integers(), st.text("a1., ", max_size=3)
)


@pytest.mark.parametrize("reader", [read_matrix, read_edges, read_gene_names])
@settings(max_examples=EXAMPLES)
@given(columns=st.lists(st.lists(CELLS, max_size=4), max_size=4))
def test_any_frame_gives_a_result_or_an_input_error(reader, columns):
    with contextlib.suppress(InputError):
        assert reader(pd.DataFrame(list(zip_longest(*columns)))) is not None


NAMES = st.text(st.sampled_from("aZ9,;\"' \t<é#="), max_size=4).map("g{}x".format)


@pytest.mark.parametrize("name", ["t.tsv", "t.csv"])
@given(
    genes=st.lists(NAMES, min_size=2, max_size=5), samples=st.lists(NAMES, min_size=1, max_size=4)
)
def test_awkward_names_survive_writing_and_reading(folder, name, genes, samples):
    values = np.arange(len(genes) * len(samples)).reshape(len(genes), -1) / 4
    write_table(pd.DataFrame(values, pd.Index(genes, name="gene"), samples), folder / name, True)
    back = read_matrix(folder / name).values
    assert (list(back.index), list(back.columns)) == (genes, samples)
    np.testing.assert_array_equal(back, values)
