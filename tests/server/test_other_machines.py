import os
import subprocess
import sys

import psutil

from graphres.core import folders
from graphres.store.server import control


def test_output_that_is_redirected_under_a_legacy_code_page_is_utf_8(tmp_path):
    command = [sys.executable, "-m", "graphres", "db", "status"]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "GRAPHRES_HOME": str(tmp_path / "Łukasz")}
    assert "Łukasz" in subprocess.run(command, env=variables, capture_output=True, check=True).stdout.decode()


def test_a_process_whose_command_line_cannot_be_read_is_passed_over(neo4j, monkeypatch):
    expected, cmdline = control.status(), psutil.Process.cmdline

    def as_on_macos(process):
        if process.pid != expected.pid:
            raise SystemError("<built-in function proc_cmdline> returned a result with an exception set")
        return cmdline(process)

    monkeypatch.setattr(psutil.Process, "cmdline", as_on_macos)
    assert control.status() == expected


def test_a_cache_that_cannot_be_written_moves_to_the_home_or_to_a_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GRAPHRES_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path / "home"))
    assert folders.cache() == tmp_path / "home" / "cache"
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path / "file" / "home"))
    script = "from graphres.clustering.components import components; print(components(3, [0], [2]))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[0 1 0]\n"
