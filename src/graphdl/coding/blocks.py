"""The codes of a block of signals, and how blocks are joined."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class CodeBlock(NamedTuple):
    """Consecutive rows of a CSR matrix of codes."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    @classmethod
    def empty(cls, n_signals: int, capacity: int, dtype: np.dtype) -> "CodeBlock":
        size = n_signals * capacity
        return cls(
            np.zeros(n_signals + 1, np.int32), np.empty(size, np.int32), np.empty(size, dtype)
        )

    def trimmed(self) -> "CodeBlock":
        size = self.indptr[-1]
        if size == len(self.data):
            return self
        return CodeBlock(self.indptr, self.indices[:size].copy(), self.data[:size].copy())


class Coded(NamedTuple):
    """Codes, and in `errors[i, t]` the squared error of signal i with t atoms.

    The lasso fills only the first column of `errors`.
    """

    codes: CodeBlock
    errors: np.ndarray


def stack_codes(blocks: list[CodeBlock], n_atoms: int) -> sparse.csr_array:
    indptr, indices, data = blocks[0]
    if len(blocks) > 1:
        indptr = np.cumsum(np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)]))
        indptr = indptr.astype(sparse.get_index_dtype(maxval=indptr[-1]))
        indices = np.concatenate([block.indices for block in blocks])
        data = np.concatenate([block.data for block in blocks])
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, n_atoms))


def interleave(parts: list[CodeBlock], order: np.ndarray, n_atoms: int) -> CodeBlock:
    """The rows of the stacked parts that `order` lists."""
    codes = stack_codes([part.trimmed() for part in parts], n_atoms)[order]
    return CodeBlock(codes.indptr, codes.indices, codes.data)


def replace_rows(codes: CodeBlock, rows: np.ndarray, new: CodeBlock, n_atoms: int) -> CodeBlock:
    order = np.arange(len(codes.indptr) - 1)
    order[rows] = len(order) + np.arange(len(rows))
    return interleave([codes, new], order, n_atoms)
