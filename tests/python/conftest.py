import subprocess
from pathlib import Path

import pytest

import warpool


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SERVER", "TOKEN", "TOKEN_FILE", "CA_FILE"):
            patch.delenv(f"WARPOOL_{name}", raising=False)
        patch.setenv("PYTHONPATH", str(Path(warpool.__file__).parents[1]))
        yield


@pytest.fixture(scope="module")
def device():
    with warpool.connect() as connected:
        yield connected


@pytest.fixture
def start_daemon(tmp_path, monkeypatch):
    """Starts warpoold in the test's folder, and returns the address that it listens on."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(*flags):
        program = Path(warpool.__file__).parent / "bin" / "warpoold"
        started.append(subprocess.Popen([program, *flags], stderr=subprocess.PIPE, text=True))
        return next(line for line in started[-1].stderr if "listening on" in line).split()[-1]

    yield start
    for daemon in started:
        daemon.kill()
        daemon.communicate()
