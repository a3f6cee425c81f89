from datetime import timedelta

import pytest

from mirror import serving


@pytest.fixture
def mirror(cold_cache, monkeypatch):
    """With no pauses between attempts."""
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    for pause in ("FIRST_PAUSE", "LONGEST_PAUSE"):
        monkeypatch.setattr(f"zoo.loading.buckets.{pause}", timedelta(milliseconds=2))
    with serving() as server:
        yield server
