"""The settings file."""

from dataclasses import fields

import pytest

from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs.checks import checked
from graphres.inputs.config import read_settings, write_settings


def test_every_setting_is_read_back(tmp_path):
    full = Settings(
        id="no",
        table=("May", "June"),
        sql="SELECT 1",
        encoding="gbk",
        header=False,
        sources={"crm": SourceSettings(id="no", header=False), "a.b": SourceSettings(table="t", encoding="cp1251")},
        block='the "name"',
        source="from",
        one_to_one=True,
        no_duplicates_in=("crm",),
        duplicates_in=("shop",),
        roles={"phone": "shared"},
        attributes={"name": [["full_name"], ["first", "last"]]},
        ignore=("a", "b"),
        identity=("name",),
        job="tables",
        must_match=("tax",),
        must_differ=("sex",),
        mentions="authors",
        threshold=0.9,
        method="weighted",
        topics=str(tmp_path / "topics.jsonl"),
        columns={"né le": "date", "a.b": "text"},
        base_systems=(),
        newest="seen",
        compared_as={"tax": "code"},
        prefer_sources=("crm", "shop"),
    )
    assert all(getattr(full, field.name) != getattr(Settings(), field.name) for field in fields(Settings))
    for settings in (full, Settings()):
        write_settings(settings, tmp_path / "settings.toml")
        assert read_settings(tmp_path / "settings.toml") == settings


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")])
def test_settings_as_people_type_them(tmp_path, encoding, end):
    lines = ['Must-Match = "numéro"', "threshold = 0,9 # strict", 'topics = "t.csv"', "[Columns]", 'born = "date"']
    (tmp_path / "settings.toml").write_bytes(end.join(lines).encode(encoding))
    assert read_settings(tmp_path / "settings.toml") == Settings(
        must_match=("numéro",), threshold=0.9, topics=str(tmp_path / "t.csv"), columns={"born": "date"}
    )


def test_every_mistake_is_reported_at_once(tmp_path):
    (tmp_path / "settings.toml").write_text('treshold = 1\none_to_one = "no"\nignore = [1]\ncolumns = {a = 1}\n')
    with pytest.raises(InputError, match=r"(?s)Did you mean 'threshold'.*true or false.*list of texts.*table of texts"):
        read_settings(tmp_path / "settings.toml")


def test_a_broken_or_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read .*settings.toml"):
        read_settings(tmp_path / "settings.toml")
    (tmp_path / "settings.toml").write_text("\nblock = name\n")
    with pytest.raises(InputError, match="not valid TOML.*line 2"):
        read_settings(tmp_path / "settings.toml")


def test_roles_and_attributes_are_spelled_as_the_table_spells_them(tmp_path):
    (tmp_path / "s.toml").write_text('roles = {PHONE = "shared"}\nattributes.name = [["full name"], ["first", "last"]]')
    settings = checked(read_settings(tmp_path / "s.toml"), ["Phone", "full_name", "First", "Last"])
    assert settings.roles == {"Phone": "shared"} and settings.attributes == {"name": [["full_name"], ["First", "Last"]]}


def test_wrong_roles_attributes_and_sources_are_reported_at_once():
    wrong = Settings(roles={"a": "owns"}, attributes={"n": [["b"], []]}, duplicates_in=("CRM",), one_to_one=True)
    with pytest.raises(InputError, match=r"(?s)no column 'b'.*'owns'.*is no role.*empty list.*'crm' has duplicates"):
        checked(wrong, ["a"], ["crm"])
