import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    def run(*words, typed=""):
        command = [sys.executable, "-m", "graphres", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True)

    return run


def test_help_loads_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "graphres", "resolve", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--in-memory" in done.stdout and not loaded & {"numpy", "polars", "numba", "scipy", "sklearn", "neo4j"}


def test_version_and_completion(run):
    assert run("--version").stdout.startswith("graphres 0.")
    assert "--install-completion" in run("--help").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["in.csv", "--block", "nmae"], "Did you mean 'name'"),
        (["in.csv", "--output", "in.csv"], "also an input"),
        (["in.csv", "--output", "nowhere/out.csv"], "does not exist"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(run, tmp_path, words, cause):
    (tmp_path / "in.csv").write_text("id,name\n1,a\n")
    done = run("resolve", *words)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_values_cannot_steer_the_terminal_and_review_takes_answers(run, tmp_path, neo4j):
    (tmp_path / "in.csv").write_text("id,[bold]note\na,[red]x[/red]\x1b[2J\nb,[/oops]\nc,z\n")
    for name, clusters in {"one": "112", "two": "123", "three": "122"}.items():
        (tmp_path / f"{name}.csv").write_text(
            "id,cluster\n" + "".join(f"{k},{c}\n" for k, c in zip("abc", clusters, strict=True))
        )
    systems = ["--system", "one.csv", "--system", "two.csv", "--system", "three.csv", "--base-system", "none"]
    shown = run("resolve", "in.csv", *systems, "--dataset", "terminal").stdout
    assert "[red]x[/red]\\x1b[2J" in shown and "[bold]note" in shown and "\x1b" not in shown
    reviewed = run("review", "--dataset", "terminal", "--by", "Ada", typed="what\ny\nq\n")
    assert "[/oops]" in reviewed.stdout and "1 answer saved" in reviewed.stdout
    assert ",true,Ada," in run("export", "--decisions", "--dataset", "terminal").stdout
    refused = run("drop", "terminal")
    assert refused.returncode == 2 and "--yes" in refused.stderr
