import pytest

from tests.client.commands import refused
from tests.support.files import write


@pytest.mark.parametrize("version", ["0.23.1", "0.23.2"])
def test_a_tokenizers_that_cuts_long_sentences_is_refused(version, tmp_path, monkeypatch):
    metadata = f"Name: tokenizers\nVersion: {version}\n"
    write(tmp_path, {f"tokenizers-{version}.dist-info/METADATA": metadata})
    monkeypatch.syspath_prepend(tmp_path)
    said = refused("train", "glue", "data", "--model", "any", "--output", "out.zip")
    assert f"tokenizers is {version} where" in said
    assert 'pip install ".[train]"' in said
