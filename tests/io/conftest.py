import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def save(content, name="table.tsv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
