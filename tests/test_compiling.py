import os
import shutil
import subprocess
import sys

import graphres
from graphres.core import compiling
from graphres.tables import comparison, compile_ahead

KERNEL = """
from graphres.core.compiling import kernel
from graphres.step import (
    step,
)

@kernel
def after(number):
    return step(number)
"""
ROUTINE = """
from graphres import sizes
from graphres.core.routines import routine

@routine
def step(number):
    return number + sizes.STEP
"""


def test_a_kernel_is_compiled_again_when_a_constant_in_another_file_changes(tmp_path):
    package = tmp_path / "graphres"
    shutil.copytree(compiling.ROOT / "graphres/core", package / "core")
    for name, text in {"__init__": "", "kernels": KERNEL, "step": ROUTINE}.items():
        (package / f"{name}.py").write_text(text)

    def run(step):
        (package / "sizes.py").write_text(f"STEP = {step}")
        script = "from graphres.kernels import after; print(after(1), len(after.stats.cache_hits))"
        variables = os.environ | {"GRAPHRES_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=variables).split()

    assert [run(1), run(2), run(1)] == [[b"2", b"0"], [b"3", b"0"], [b"2", b"1"]]


def test_what_is_compiled_ahead_is_what_a_run_calls(request):
    graphres.resolve(request.config.rootpath / "examples/customers.csv", in_memory=True, quiet=True)
    used = list(comparison._compare.signatures)
    compile_ahead.call_kernels()
    assert comparison._compare.signatures == used
