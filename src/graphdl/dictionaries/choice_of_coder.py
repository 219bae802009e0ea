"""How a dictionary's `coder` and `n_nonzero_coefs` combine."""

from sklearn.base import clone

from graphdl.coding.arrays import check_sparsity
from graphdl.coding.coders import Coder, OMPCoder
from graphdl.errors import InputError
from graphdl.parameters import check_parameters

DEFAULT_SPARSITY = 6


def check_combination(coder: Coder | None, count: int | None, model: str) -> None:
    if coder is None:
        return
    check_parameters(coder)
    if count is None:
        return
    if not isinstance(coder, OMPCoder):
        raise InputError(
            f"{model}: n_nonzero_coefs={count} has no meaning with coder={coder!r}, whose own "
            "parameters decide how many atoms a code has; leave n_nonzero_coefs at None"
        )
    if coder.n_nonzero_coefs not in (None, count):
        raise InputError(f"{model}: n_nonzero_coefs={count} contradicts coder={coder!r}; give one")


def settled(coder: Coder | None, count: int | None, shape: tuple[int, int]) -> tuple[Coder, int]:
    """A coder with all its limits set for atoms of this shape, and the number of atoms for OMP."""
    coder = OMPCoder() if coder is None else clone(coder)
    default = min(DEFAULT_SPARSITY, *shape)
    if not isinstance(coder, OMPCoder):
        return coder, default
    count = count or coder.n_nonzero_coefs
    if count is None and coder.tol is not None:
        return coder, default
    coder.n_nonzero_coefs = check_sparsity(count or default, shape[0])
    return coder, coder.n_nonzero_coefs


def is_plain_omp(coder: Coder | None) -> bool:
    """Whether codes have a fixed number of atoms, of either sign."""
    return coder is None or (
        isinstance(coder, OMPCoder) and coder.tol is None and not coder.positive
    )
