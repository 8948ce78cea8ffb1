import os
import subprocess
import sys
import venv
import zipfile

import pytest

WHEEL = os.environ.get("ODDSMITH_WHEEL", "")
pytestmark = pytest.mark.skipif(not WHEEL, reason="ODDSMITH_WHEEL names no wheel")


def test_it_is_typed_and_for_every_python():
    assert "-cp310-abi3-" in WHEEL
    with zipfile.ZipFile(WHEEL) as wheel:
        assert {"oddsmith/py.typed", "oddsmith/_engine.pyi"} <= set(wheel.namelist())


def test_it_runs_with_nothing_else_installed(tmp_path):
    venv.create(tmp_path)
    scripts = tmp_path / ("Scripts" if os.name == "nt" else "bin")
    python = scripts / ("python.exe" if os.name == "nt" else "python")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", WHEEL]
    subprocess.run(install, check=True)
    code = "import oddsmith; print(oddsmith.eval('4d6kh3').mean)"
    printed = subprocess.check_output([python, "-I", "-c", code], cwd=tmp_path, text=True)
    assert printed == "15869/1296\n"

    def command(*arguments):
        return subprocess.run([scripts / "oddsmith", *arguments], capture_output=True, cwd=tmp_path)

    assert b"7/432" in command("eval", "4d6kh3").stdout
    assert command("eval", "1 / (d2 - 1)").returncode == 1
    assert command("eval", "d(10 ** 7)", "--max-memory", "5MB").returncode == 3
