import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest(tmp_path):
    """Run pytest in a scratch folder, as a user would."""

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "-rA", *arguments],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "200"},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
