import random

import pytest

from hitherto.store import addresses


@pytest.mark.parametrize("shuffled", [False, True])
def test_ids_come_back_in_input_order_however_they_were_put(monkeypatch, shuffled):
    monkeypatch.setattr(addresses, "_BYTES_IN_MEMORY", 64)
    rng = random.Random(0)
    expected = [None if n % 7 == 3 else rng.randbytes(16).hex() for n in range(100)]
    kept = addresses.Addresses()
    for index in rng.sample(range(100), 100) if shuffled else range(100):
        kept.put(index, bytes.fromhex(expected[index]) if expected[index] else addresses.NO_ADDRESS)
    assert kept.ids() == expected
