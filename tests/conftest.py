import os

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(scope="session")
def photo():
    """A 400 x 600 RGB photograph that ships with scikit-image."""
    from skimage import data

    return data.coffee()
