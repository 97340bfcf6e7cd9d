"""Generated requests against the service's own specification."""

import subprocess
import sys

SETTINGS = """
seed = 0
[parameters]
"path.name" = "{name}"
[phases]
coverage.enabled = false
stateful.enabled = false
[generation]
max-examples = 5
database = "none"
[checks]
# A record can fit the schema and still have none of the dataset's columns.
positive_data_acceptance.enabled = false
"""


def test_every_answer_is_as_specified(http, customers, name, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS.format(name=name))
    words = [
        "run",
        str(http.base_url.join("/openapi.json")),
        "--header",
        f"Authorization: {http.headers['Authorization']}",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
