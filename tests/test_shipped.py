import pytest

from graphres.core import shipped
from graphres.core.errors import InputError


def test_a_folder_of_weights_replaces_only_the_files_that_it_has(tmp_path, monkeypatch):
    own, default = tmp_path / "a.json", tmp_path / "package" / "a.json"
    own.write_text("1")
    monkeypatch.delenv(shipped.VARIABLE, raising=False)
    assert shipped.path(default) == default
    monkeypatch.setenv(shipped.VARIABLE, str(tmp_path))
    assert shipped.path(default) == own
    assert shipped.path(default.with_name("b.json")) == default.with_name("b.json")


def test_a_mistyped_folder_does_not_fall_back_to_the_shipped_weights(tmp_path, monkeypatch):
    monkeypatch.setenv(shipped.VARIABLE, str(tmp_path / "nowhere"))
    with pytest.raises(InputError, match="no folder"):
        shipped.path(tmp_path / "a.json")


def test_the_fingerprint_follows_the_bytes(tmp_path):
    for name, text in {"a": "1", "b": "1", "c": "2"}.items():
        (tmp_path / name).write_text(text)
    a, b, c = (shipped.fingerprint(tmp_path / name) for name in "abc")
    assert a == b != c
