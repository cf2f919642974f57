from contextlib import contextmanager

import pytest

from .binding import OpgenError


@contextmanager
def refused(status, message):
    with pytest.raises(OpgenError, match=message) as caught:
        yield
    assert caught.value.status == status
