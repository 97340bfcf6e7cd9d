"""Install graphres outside the checkout, from a wheel and from a git URL, and resolve the examples through Neo4j."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check(requirement: str, folder: Path) -> None:
    shutil.copytree(ROOT / "examples", folder)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GRAPHRES_URI", "VIRTUAL_ENV"))
    }
    environment["GRAPHRES_HOME"] = str(folder / "home")

    def run(*command: object) -> None:
        subprocess.run([str(word) for word in command], cwd=folder, env=environment, check=True)

    run("uv", "venv", "--quiet", "--python", sys.executable)
    run("uv", "pip", "install", "--quiet", requirement)
    graphres = folder / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "graphres"
    run(graphres, "--version")
    try:
        for example in ("customers.csv", "pages"):
            run(graphres, "resolve", example, "--quiet", "--output", "resolved.csv")
            with (folder / "resolved.csv").open(encoding="utf-8") as file:
                entities = [row["entity"] for row in csv.DictReader(file)]
            if not 1 < len(set(entities)) < len(entities):
                sys.exit(f"{requirement} resolved {example} into {len(set(entities))} entities")
    finally:
        run(graphres, "db", "stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", scratch], cwd=ROOT, check=True)
        check(str(next(Path(scratch).glob("*.whl"))), Path(scratch) / "wheel")
        check(f"graphres @ git+{ROOT.as_uri()}", Path(scratch) / "git")
    print("Both installations work.")
