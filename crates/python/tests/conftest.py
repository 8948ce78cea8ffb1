import signal
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_the_repository(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3])


@pytest.fixture(autouse=True, scope="session")
def interrupts_are_raised():
    # A process started in the background inherits SIGINT as ignored, and Python leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
