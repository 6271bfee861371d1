import os
import stat
import sys

import numpy as np
import pandas as pd
import pytest

from regulyn import InputError
from regulyn.io import atomic, check_folder, check_outputs, write_table

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")


def test_a_failure_keeps_the_old_file_and_leaves_no_other(save, tmp_path):
    path = save("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_numbers_survive_exactly(tmp_path):
    values = np.random.default_rng(0).normal(size=(70_000, 4)) * [1e-200, 1, 1e9, np.nan]
    frame = pd.DataFrame(values, columns=list("abcd")).rename(index="g{}".format)
    write_table(frame, tmp_path / "t.tsv", index=True)
    back = np.loadtxt(tmp_path / "t.tsv", skiprows=1, usecols=range(1, 5))
    np.testing.assert_array_equal(back, values)


@posix
def test_links_modes_and_pipes_are_kept(save, tmp_path):
    frame, target = pd.DataFrame({"a": [1]}), save("old")
    target.chmod(0o600)
    (tmp_path / "link").symlink_to(target)
    write_table(frame, tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and target.read_text() == "a\n1\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_table(frame, tmp_path / "pipe")
    assert os.read(reader, 100) == b"a\n1\n"
    os.close(reader)


@posix
def test_outputs_that_would_fail_or_do_harm_are_refused(save, tmp_path):
    source, new = save("data"), tmp_path / "new"
    (tmp_path / "link").symlink_to(source)
    for outputs, message in [
        ([source], "also an input"),
        ([tmp_path / "link"], "also an input"),
        ([tmp_path], "is a folder"),
        ([new / "edges.tsv"], "there is no folder"),
        ([new, new], "two outputs"),
    ]:
        with pytest.raises(InputError, match=message):
            check_outputs(outputs, [source, None])
    with pytest.raises(InputError, match="is a file, not a folder"):
        check_folder(source / "below")
