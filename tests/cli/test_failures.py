"""A mistake ends in one paragraph that names it, and changes no file."""

from pathlib import Path

import pytest

import regulyn

KO = "infer --knockouts knockouts.tsv"
MISTAKES = {
    "infer": "There are no data",
    "infer --knockouts absent.tsv": "absent.tsv: the file cannot be read",
    "infer --knockouts .": "cannot be read",
    "infer --knockouts empty.tsv": "empty.tsv: the file is empty",
    "infer --knockouts text.tsv": "text.tsv, line 3, column G2: 'n.d.' is not a number",
    "infer --knockouts timeseries.tsv": "Give it as timeseries",
    "infer --samples gold.tsv": "Give that matrix as expression",
    "infer --expression absent.h5ad": "absent.h5ad",
    f"{KO} --wildtype other.tsv": "other.tsv: its genes differ",
    f"{KO} --regulators other.tsv": "none of the regulators",
    f"{KO} --method genie": "no method 'genie'",
    f"{KO} --paired": "no option",
    f"{KO} --format excel": "no format 'excel'",
    f"{KO} --scale tpm": "no scale 'tpm'",
    f"{KO} --fdr 10": "between 0 and 1",
    f"{KO} --fdr nan": "between 0 and 1",
    f"{KO} --fdr 0.1 --method zscore": "gives no probabilities",
    f"{KO} --top 0": "at least 1",
    f"{KO} --jobs 0": "number of jobs",
    f"{KO} --seed -1": "seed",
    f"{KO} --checkpoint gold.tsv": "gold.tsv",
    f"{KO} --report absent/r.html": "there is no folder absent",
    f"{KO} --report knockouts.tsv": "also an input",
    f"{KO} --report old.tsv": "two outputs",
    f"{KO} -o ./knockouts.tsv": "also an input",
    f"{KO} -o link.tsv": "also an input",
    f"{KO} --prior gold.tsv -o gold.tsv": "also an input",
    f"{KO} -o .": "this is a folder",
    "predict knockouts.tsv": "PREDICT",
    "predict knockouts.tsv --format excel": "no format 'excel'",
    "predict knockouts.tsv --errors knockouts.tsv": "also an input",
    "predict knockouts.tsv --targets other.tsv -o other.tsv": "also an input",
    "score gold.tsv": "has no partner",
    "score gold.tsv empty.tsv": "empty.tsv",
    "score gold.tsv gold.tsv -o gold.tsv": "also an input",
    "simulate -o new --genes 1": "genes is 1",
    "simulate -o new --genes 40000": "values",
    "simulate -o new --design dream5": "no design",
    "simulate -o gold.tsv": "not a folder",
    "simulate -o lab": "knockouts.tsv would be lost",
    "demo -o lab": "knockouts.tsv would be lost",
}


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_is_named_and_loses_nothing(run, simulation, line):
    Path("old.tsv").write_text("an earlier result")
    Path("empty.tsv").touch()
    Path("text.tsv").write_text("G1\tG2\tG3\n0\t1.5\t1\n1\tn.d.\t1\n1\t1\t0\n")
    Path("other.tsv").write_text("A\tB\n0.5\t0.7\n")
    Path("link.tsv").hardlink_to("knockouts.tsv")
    Path("lab").mkdir()
    Path("lab/knockouts.tsv").write_text("a year of work")
    before = contents()
    result = run(line if " -o " in line else f"{line} -o old.tsv", status=1)
    message = result.err.splitlines()[-1]
    assert message.startswith("Error: ") and MISTAKES[line] in message
    assert "fault of its own" not in message and result.out == ""
    assert contents() == before


@pytest.mark.parametrize("line", ["infre", "infer --knockout x", "infer --top many", "simulate"])
def test_a_slip_in_the_command_shows_the_usage(run, line):
    assert "Usage:" in run(line, status=2).err


def test_an_unforeseen_fault_has_a_traceback_only_on_request(run, monkeypatch):
    monkeypatch.setattr(regulyn, "simulate", lambda *_, **__: 1 / 0)
    assert run("simulate -o x", status=1).err.count("\n") == 1
    monkeypatch.setenv("REGULYN_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run("simulate -o x")
