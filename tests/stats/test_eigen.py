import numpy as np
import pytest
from numpy.testing import assert_allclose

from pandas_fe.stats.eigen import iterate, leading

SIZE = 600
SPECTRA = {
    "slowly falling, so that it restarts": np.linspace(1, 0.5, SIZE),
    "repeated": np.r_[5, 5, 5, 5, 5, 5, np.linspace(1, 0, SIZE - 6)],
    "mostly negative": np.r_[3, 2, 1, np.linspace(0, -50, SIZE - 3)],
    "rank two": np.r_[3, 2, np.zeros(SIZE - 2)],
    "all equal": np.ones(SIZE),
    "all zero": np.zeros(SIZE),
}


@pytest.mark.parametrize("count", [4, 40, 300])  # one for each solver
@pytest.mark.parametrize("name", SPECTRA)
def test_known_spectra(name, count):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(SIZE, SIZE)))[0]
    matrix = rotation * SPECTRA[name] @ rotation.T
    values, vectors = leading(matrix, count)
    assert_allclose(values, SPECTRA[name][:count], atol=1e-10)
    assert_allclose(vectors @ vectors.T, np.eye(count), atol=1e-10)
    assert_allclose(vectors @ matrix, values[:, np.newaxis] * vectors, atol=1e-8)


def test_a_sketch_that_misses_the_greatest_eigenvalue_does_not_hide_it():
    spectrum = 1 / np.arange(1, SIZE + 1)
    sketch = spectrum[1:40], np.eye(SIZE)[1:40]
    values, _, _ = iterate(lambda vectors: vectors * spectrum, SIZE, 3, sketch=sketch)
    assert_allclose(values, spectrum[:3])
