import subprocess
from pathlib import Path

import pytest
from support import PROGRAMS, TOKEN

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
    """Starts warpoold in the test's folder, which has a file "token". Returns its address."""
    monkeypatch.chdir(tmp_path)
    Path("token").touch(0o600)
    Path("token").write_text(TOKEN)
    started = []

    def start(*flags):
        started.append(subprocess.Popen([PROGRAMS / "warpoold", *flags], stderr=subprocess.PIPE, text=True))
        return next(line for line in started[-1].stderr if "listening on" in line).split()[-1]

    yield start
    for daemon in started:
        daemon.kill()
        daemon.communicate()
