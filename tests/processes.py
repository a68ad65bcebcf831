import os
import subprocess
import sys
import textwrap


def run(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True, timeout=600
    )


def python(code, **environment):
    """Run code in a fresh interpreter, and return what it prints."""
    result = run("-c", textwrap.dedent(code), **environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()
