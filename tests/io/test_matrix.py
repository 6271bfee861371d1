import gzip
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from regulyn import InputError
from regulyn.io import limits, read_matrix, write_table

CLEAN = "gene\ts1\ts2\ts3\nABC1\t1.25\t-0.5\t1234.5\nNA\t2\t\t0.75\n007\t3.5\t4\tNA\n"
VALUES = [[1.25, -0.5, 1234.5], [2, np.nan, 0.75], [3.5, 4, np.nan]]


def european(text):
    return text.replace("\t", ";").replace(".", ",")


FORMS = {
    "clean": CLEAN,
    "commas": CLEAN.replace("\t", ","),
    "spaces after commas": CLEAN.replace("\t", ", "),
    "semicolons and decimal commas": european(CLEAN),
    "tabs and decimal commas": CLEAN.replace(".", ","),
    "aligned with spaces": CLEAN.replace("\t\t", "\tNA\t").replace("\t", "   "),
    "thousands commas": CLEAN.replace("1234.5", "1,234.5"),
    "thousands points": european(CLEAN).replace("1234,5", "1.234,5"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "blank rows": "\n" + CLEAN.replace("\nNA", "\n\n  \n\t\t\t\nNA") + "\n\n",
    "title": "Experiment 3, June\n\n" + CLEAN,
    "title in a spreadsheet": ("Heat shock\t\t\t\nDate\t2024\t\t\n" + CLEAN).replace("\t", ","),
    "title in Latin-1": "37 °C\n".encode("latin-1") + CLEAN.encode(),
    "many comments": "# a comment, with a comma\n" * 60 + CLEAN,
    "groups above the header": "\twt\twt\tko\n" + CLEAN,
    "no corner": CLEAN.removeprefix("gene\t"),
    "blank corner": CLEAN.removeprefix("gene"),
    "quoted": re.sub(r"([^\t\n]+)", r'"\1"', CLEAN),
    "trailing separators": CLEAN.replace("\n", "\t\n"),
    "totals": CLEAN + "Total\t6.75\t3.5\t1235.25\n",
    "row numbers": "".join(f"{k or ''}\t{row}\n" for k, row in enumerate(CLEAN.splitlines())),
    "GEO": f'!Series_title\t"x"\n!series_matrix_table_begin\n{CLEAN}!series_matrix_table_end\n',
}


def assert_is_the_clean_table(matrix):
    assert list(matrix.values.index) == ["ABC1", "NA", "007"]
    assert list(matrix.values.columns) == ["s1", "s2", "s3"]
    np.testing.assert_array_equal(matrix.values, VALUES)


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(save, form):
    assert_is_the_clean_table(read_matrix(save(FORMS[form])))


def test_frames_read_like_files_and_are_not_changed():
    frame = pd.DataFrame(VALUES, ["ABC1", "NA", "007"], ["s1", "s2", "s3"])
    before = frame.copy()
    for form in (frame, frame.rename_axis("gene").reset_index(), frame.convert_dtypes()):
        assert_is_the_clean_table(read_matrix(form))
    pd.testing.assert_frame_equal(frame, before)


def test_a_workbook_is_read_from_its_first_sheet_with_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in [["Title"], [], ["gene", "s1", "s2", "s3"]]:
        sheet.append(row)
    for gene, row in zip(["ABC1", "NA", "007"], VALUES, strict=True):
        sheet.append([gene, *(None if np.isnan(value) else value for value in row)])
    book.save(tmp_path / "book.xlsx")
    assert_is_the_clean_table(read_matrix(tmp_path / "book.xlsx"))


def test_annotation_and_cells_to_predict_are_set_apart(save):
    text = "id\tname\tChr\tLength\ta\tb\n10\tX1\t1\t900\t1\tPREDICT\n20\t\tX\t80\tpredict\t4\n"
    matrix = read_matrix(save(text))
    assert list(matrix.values.index) == ["10", "20"]
    assert matrix.annotation.to_dict("list")["name"] == ["X1", ""]
    np.testing.assert_array_equal(matrix.values, [[1, np.nan], [np.nan, 4]])
    np.testing.assert_array_equal(matrix.to_predict, [[False, True], [True, False]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("gene\ta\tb\n", "no rows under the header"),
        ("Title\n\n" + CLEAN.replace("0.75", "n.d."), "line 5, column s3: 'n.d.' is not a number"),
        (CLEAN.replace("0.75", "-inf"), "line 3, column s3: -inf is infinite"),
        (CLEAN.replace("0.75", "1e999999999999"), "line 3, column s3: inf is infinite"),
        (CLEAN.replace("\t4\tNA", "\t4"), "line 4: the row has 3 cells but the table has 4"),
        (CLEAN.replace("\t4\t", "\t4\t5\t"), "line 4: the row has 5 cells but the table has 4"),
        (CLEAN + "G\t1\t2\t3\n" * 50 + "H\t1\t2\t3\t4\n", "line 55: the row has 5 cells"),
        (CLEAN.replace("ABC1", '"ABC1').replace("007", '"007'), "line 2: a quotation mark"),
        ("gene\ta\tb\nA\t1,234\t7\nB\t2,500\t8\n", "'1,234' could hold a decimal mark or"),
        ("gene;a;b\nA;1.234;7\nB;2.500;8\n", "'1.234' could hold a decimal mark or"),
        ("0.1\t0.2\n0.3\t0.4\n", "the first row holds numbers"),
        ("gene\tname\nA\tx\nB\ty\n", "no column holds numbers"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip file is damaged"),
        (b"PK\x03\x04 broken", "not a readable .xlsx"),
        ("!Series_title\tx\n!series_matrix_table_begin\n" + CLEAN, "no whole table"),
    ],
)
def test_bad_tables_get_the_file_the_place_and_the_cause(save, content, message):
    with pytest.raises(InputError, match=f"table.tsv.*{re.escape(message)}"):
        read_matrix(save(content))


def test_text_and_decimal_commas_far_down_a_long_table(save):
    rows = [f"G{row};{row},5;{row}" for row in range(300_000)]
    rows[-1] = "last;PREDICT;0,25"
    matrix = read_matrix(save("gene;a;b\n" + "\n".join(rows)))
    np.testing.assert_array_equal(matrix.values["a"][:-1], np.arange(299_999) + 0.5)
    assert matrix.values["b"].iloc[-1] == 0.25
    assert matrix.to_predict.sum() == matrix.to_predict[-1, 0] == 1


@pytest.mark.parametrize("unit", ["bytes", "cells", "columns"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_input_past_a_limit_is_refused(save, monkeypatch, unit, pack):
    monkeypatch.setitem(limits.LIMITS, unit, 200)
    with pytest.raises(InputError, match=f"more than 200 {unit}"):
        read_matrix(save(pack(b"a\t" * 300 + b"\n" + b"1\t" * 300)))


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("compendia/gasch2000.tsv.gz", (6152, 173)),
        ("dream3_expression/DREAM3_GeneExpressionChallenge_ExpressionData_UPDATED.txt", (9335, 33)),
        ("dream3_expression/DREAM3_GeneExpressionChallenge_TargetList.txt", (50, 8)),
        ("geo/GSE3431_series_matrix.txt.gz", (9335, 36)),
        ("geo/GDS18.soft.gz", (90, 10)),
    ],
)
def test_public_matrices_load_as_published(public_data, file, shape):
    assert read_matrix(public_data / file).values.shape == shape


@pytest.mark.filterwarnings("error")
def test_a_frame_built_column_by_column_goes_in_and_out_without_warnings(tmp_path):
    frame = pd.concat([pd.Series([1.5, k], ["A", "B"], name=f"s{k}") for k in range(120)], axis=1)
    frame = frame.astype({"s0": object})
    write_table(frame, tmp_path / "m.tsv", index=True)
    for source in frame, tmp_path / "m.tsv":
        assert list(read_matrix(source).values.loc["B"]) == list(range(120))
