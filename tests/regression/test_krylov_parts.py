import numpy as np
from scipy import sparse

from graphdl.regression.krylov import _tall_qr
from graphdl.regression.scattered_product import scattered_product


def test_the_sliced_qr_is_orthonormal_though_columns_repeat():
    tall = np.random.default_rng(0).normal(size=(2 * 2**14 + 2, 4))
    tall[:, 3] = tall[:, 0]
    basis, triangle = _tall_qr(tall)
    np.testing.assert_allclose(basis @ triangle, tall, atol=1e-10)
    np.testing.assert_allclose(basis.T @ basis, np.eye(4), atol=1e-12)


def test_the_product_in_blocks_equals_scipys():
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((210_000, 210_000), density=1e-5, format="csr", rng=rng)
    block = rng.normal(size=(210_000, 3))
    np.testing.assert_allclose(scattered_product(matrix, block), matrix @ block, atol=1e-12)
