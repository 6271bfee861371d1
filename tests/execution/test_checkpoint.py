import json
import subprocess
import sys
import time
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import regulyn
from regulyn import InputError
from regulyn.execution import Runner, split
from regulyn.execution.checkpoint import MANIFEST
from regulyn.execution.fingerprint import fingerprint


def run(folder, factor=2.0):
    """Two steps of three blocks. Returns their results, and the blocks that were computed."""
    computed = []

    def scale(factor, block, _tick):
        computed.append(block.start)
        return {"z": factor * np.asarray(block), "a": np.array([True])}

    runner = Runner(1, checkpoint=folder)
    blocks = [*runner.map("One", scale, 1.0, split(6, 2))]
    blocks += runner.map("Two", scale, factor, split(6, 2))
    return [[(name, array.tolist()) for name, array in b.items()] for b in blocks], computed


def test_only_missing_blocks_are_computed(tmp_path):
    expected, _ = run(tmp_path / "new" / "folder")
    (tmp_path / "new" / "folder" / "step1-2-4.npz").unlink()
    assert run(tmp_path / "new" / "folder") == (expected, [2])


@given(st.data())
def test_damage_never_reaches_the_result(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("damaged")
    expected, _ = run(folder)
    file = folder / "step0-2-4.npz"
    content = bytearray(file.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    file.write_bytes(content[: data.draw(st.sampled_from([None, place]))])
    assert run(folder)[0] == expected


def test_a_block_in_the_wrong_place_is_recomputed(tmp_path):
    expected, _ = run(tmp_path)
    (tmp_path / "step1-0-2.npz").write_bytes((tmp_path / "step0-0-2.npz").read_bytes())
    assert run(tmp_path) == (expected, [0])


def test_a_damaged_manifest_neither_loses_nor_mixes_blocks(tmp_path):
    run(tmp_path)
    (tmp_path / MANIFEST).write_text("{")
    assert run(tmp_path, factor=3.0) == (run(None, factor=3.0)[0], [0, 2, 4])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "format 99"), ({"instruction_set": "other"}, "REGULYN_ISA=other")],
)
def test_a_foreign_checkpoint_is_refused(tmp_path, change, message):
    run(tmp_path)
    manifest = tmp_path / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=message):
        run(tmp_path)


def test_the_blocks_of_two_releases_are_never_mixed(tmp_path, monkeypatch):
    expected, everything = run(tmp_path)
    monkeypatch.setattr(regulyn, "__version__", "99.0")
    with pytest.warns(UserWarning, match="computed again"):
        assert run(tmp_path) == (expected, everything)
    assert run(tmp_path) == (expected, [])


def test_a_file_is_not_taken_for_a_folder(tmp_path):
    (tmp_path / "data").write_text("precious")
    with pytest.raises(InputError, match="checkpoint folder"):
        run(tmp_path / "data")
    assert (tmp_path / "data").read_text() == "precious"


def test_fingerprints_follow_content():
    matrix = np.arange(6.0).reshape(2, 3)
    assert fingerprint(matrix) == fingerprint(np.asfortranarray(matrix))
    frame = pd.DataFrame(matrix)
    unlike = [matrix, matrix.reshape(3, 2), matrix + 1e-12, frame, frame.add_prefix("x"), frame[0]]
    unlike += [((1,), 2), (1, (2,)), (12,), (1, 2), "1", 1, None, {"a": 1}, {"b": 1}, matrix[:0]]
    assert len(set(map(fingerprint, unlike))) == len(unlike)


def test_the_fingerprint_of_format_1_is_frozen():
    expected = sha256(b"['a',2.5,range(0, 2),|u1(2,)\x01\x02]").hexdigest()
    assert fingerprint(("a", 2.5, range(2), np.array([1, 2], np.uint8))) == expected


@pytest.mark.parametrize("method", ["joint", "yip", "zscore"])
def test_methods_resume_and_refuse_other_inputs(tmp_path, method):
    data = regulyn.simulate(genes=8).experiment
    expected = regulyn.infer(data, method).edges
    for n_jobs in 1, 2:
        resumed = regulyn.infer(data, method, n_jobs=n_jobs, checkpoint=tmp_path)
        assert_frame_equal(resumed.edges, expected, check_exact=True)
    with pytest.raises(InputError, match="other inputs or settings"):
        regulyn.infer(replace(data, values=data.values**1.1), method, checkpoint=tmp_path)
    if method != "zscore":
        with pytest.raises(InputError, match="other inputs or settings"):
            regulyn.infer(data, method, random_state=1, checkpoint=tmp_path)


def test_a_killed_command_resumes_to_the_identical_file(tmp_path, infer_command):
    command = [sys.executable, *infer_command]
    resumable = [*command, f"--checkpoint={tmp_path}", "-o", tmp_path / "resumed.tsv"]
    with subprocess.Popen(resumable) as process:
        while not (kept := list(tmp_path.glob("step*.npz"))) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "resumed.tsv").exists()
    written = kept[0].stat().st_mtime_ns

    subprocess.run(resumable, check=True)
    subprocess.run([*command, "-o", tmp_path / "plain.tsv"], check=True)
    assert (tmp_path / "resumed.tsv").read_bytes() == (tmp_path / "plain.tsv").read_bytes()
    assert kept[0].stat().st_mtime_ns == written
