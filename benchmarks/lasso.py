"""`lasso`, non-negative codes and gaps, beside SPAMS and scikit-learn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Lasso, lars_path_gram, orthogonal_mp

from benchmarks._floors import products
from benchmarks._real import traffic
from benchmarks.coding import SIZES, sparse_atoms
from benchmarks.harness import Comparison, Peer
from graphdl import KSVD, lasso, omp
from graphdl.coding.prepared import PreparedAtoms
from graphdl.threads import thread_count

MISSING = 0.3


def alpha_for(signals: np.ndarray, atoms: Any, count: int, positive: bool = False) -> float:
    """The penalty at which codes have about `count` non-zeros, by bisection on a sample."""
    sample, prepared = signals[:: -(-len(signals) // 100)], PreparedAtoms(atoms, reused=True)
    low, high = 0.0, np.abs(np.nan_to_num(sample) @ atoms.T).max()
    for _ in range(20):
        alpha = max((low + high) / 2, 0.8 * high) if low == 0 else (low + high) / 2
        found = prepared.lasso(sample, alpha, positive).nnz / len(sample)
        if abs(found / count - 1) < 0.03:
            break
        low, high = (alpha, high) if found > count else (low, alpha)
    return alpha


def objectives(signals: np.ndarray, atoms: Any, codes: Any, alpha: float) -> np.ndarray:
    codes = sparse.csr_array(codes)
    rebuilt = codes @ atoms
    residuals = signals[: codes.shape[0]] - (
        rebuilt.toarray() if sparse.issparse(rebuilt) else rebuilt
    )
    return np.nansum(residuals**2, axis=1) / 2 + alpha * abs(codes).sum(axis=1)


@dataclass
class Problem:
    """Signals and atoms. The peers take dense atoms only, and code `n_shared` of the signals."""

    name: str
    signals: np.ndarray
    atoms: Any
    count: int
    n_shared: int

    @cached_property
    def dense(self) -> np.ndarray:
        return self.atoms.toarray() if sparse.issparse(self.atoms) else self.atoms

    @cached_property
    def gram(self) -> np.ndarray:
        return self.dense @ self.dense.T

    @property
    def is_large(self) -> bool:
        return self.signals.shape[1] > 1000

    def with_gaps(self, n_signals: int, n_shared: int) -> "Problem":
        signals = self.signals[:: len(self.signals) // n_signals][:n_signals]
        order = np.random.default_rng(2).random(signals.shape).argsort(axis=1)
        signals = np.where(order < round(MISSING * signals.shape[1]), np.nan, signals)
        return Problem(self.name, signals, self.atoms, self.count, n_shared)

    def spams_peer(self, code: Callable[[np.ndarray], Any]) -> Peer:
        share = self.n_shared / len(self.signals)
        setup = partial(code, self.signals[:1]) if share < 1 else None
        run = partial(code, self.signals[: self.n_shared])
        return Peer("SPAMS", run, 1, share, warm_up=lambda: None, setup=setup)

    def rows(
        self, work: str, detail: str, code: Callable[..., Any], peers: list[Peer], check: Any
    ) -> Iterator[Comparison]:
        """One comparison on dense atoms and, if they are sparse, one on those."""
        size = f"{self.name}, {detail}, {len(self.signals):,} signals"
        forms = [("dense", self.dense, 3)]
        if sparse.issparse(self.atoms):
            forms.append(("sparse", self.atoms, 5 if work == "lasso" else 3))
        for form, atoms, target in forms:
            if work.startswith("omp"):  # With gaps, each step needs a product.
                floor = products(self.signals, atoms, np.float32, self.count, gram=False)
            else:
                floor = products(self.signals, atoms, float, gram="missing" not in work)
            yield Comparison(
                f"{work}, {form} atoms",
                size,
                partial(code, self.signals, atoms),
                peers,
                target,
                check,
                repeats=1 if self.is_large else 3,
                floor=floor,
                warm_up=partial(code, self.signals[:64], atoms[:64]),
            )

    def same_objective(self, alpha: float, codes: Any, results: dict[str, Any]) -> str:
        ours = objectives(self.signals, self.atoms, codes, alpha)
        gaps = [
            np.abs(objectives(self.signals, self.atoms, peer, alpha) / ours[: peer.shape[0]] - 1)
            for peer in results.values()
        ]
        gap = np.concatenate(gaps).max()
        text = f"{codes.nnz / len(ours):.1f} non-zeros; the objectives agree to {gap:.0e}"
        assert gap < 1e-8, text
        return text


def lasso_rows(problem: Problem, count: int, positive: bool) -> Iterator[Comparison]:
    import spams

    alpha, n_nodes = (
        alpha_for(problem.signals, problem.atoms, count, positive),
        problem.dense.shape[1],
    )
    options = {"lambda1": alpha, "mode": 2, "pos": positive, "numThreads": thread_count()}
    # scikit-learn codes one signal at a time, so a subset scales up. Its Gram matrix is not timed.
    subset, gram = problem.signals[: 3 if problem.is_large else 30], problem.gram
    shared = {"alpha_min": alpha / n_nodes, "method": "lasso", "return_path": False}

    def lars() -> np.ndarray:
        solve = partial(lars_path_gram, n_samples=n_nodes, positive=positive, **shared)
        return np.array([solve(row, gram)[2] for row in subset @ problem.dense.T])

    def descent() -> np.ndarray:
        model = Lasso(alpha / n_nodes, fit_intercept=False, precompute=gram, positive=positive)
        model.set_params(tol=1e-8, max_iter=100_000, copy_X=False)
        return model.fit(problem.dense.T, subset.T, check_input=False).coef_

    share = len(subset) / len(problem.signals)
    peers = [
        problem.spams_peer(lambda rows: spams.lasso(rows.T, problem.dense.T, **options).T),
        Peer("scikit-learn's descent", descent, 1, share, lambda: None),
    ]
    if not positive:  # scikit-learn's LARS need not reach the optimum of non-negative codes
        peers.append(Peer("scikit-learn's LARS", lars, 1, share, lambda: None))
    yield from problem.rows(
        "non-negative lasso" if positive else "lasso",
        f"about {count} non-zeros",
        partial(lasso, alpha=alpha, positive=positive),
        peers,
        partial(problem.same_objective, alpha),
    )


def gap_rows(problem: Problem) -> Iterator[Comparison]:
    import spams

    def masked(solver: Callable[..., Any], **options: Any) -> list[Peer]:
        def code(rows: np.ndarray) -> Any:
            given = np.nan_to_num(rows).T, problem.dense.T, np.asfortranarray(~np.isnan(rows).T)
            return solver(*given, numThreads=thread_count(), **options).T

        return [problem.spams_peer(code)]

    def check_omp(codes: Any, results: dict[str, Any]) -> str:
        # SPAMS chooses atoms by another rule, so the codes are checked against scikit-learn's.
        for signal, code in zip(problem.signals[:2], codes[:2].toarray(), strict=True):
            seen = ~np.isnan(signal)
            atoms = problem.dense.T[seen]
            unit = atoms / np.linalg.norm(atoms, axis=0).clip(1e-300)
            expected = unit @ orthogonal_mp(unit, signal[seen], n_nonzero_coefs=problem.count)
            assert np.abs(atoms @ code - expected).max() < 1e-8, "not scikit-learn's fit"
        theirs = objectives(problem.signals, problem.atoms, results["SPAMS"], 0)
        ours = objectives(problem.signals, problem.atoms, codes[: len(theirs)], 0)
        return f"scikit-learn's fit; squared error {ours.sum() / theirs.sum():.3f} of SPAMS's"

    code, peers = (
        partial(omp, n_nonzero_coefs=problem.count),
        masked(spams.ompMask, L=problem.count),
    )
    yield from problem.rows("omp, 30% missing", f"T = {problem.count}", code, peers, check_omp)
    for count in (10, 30):
        alpha = alpha_for(problem.signals, problem.atoms, count)
        # SPAMS multiplies its penalty by the share of entries that are observed.
        penalty = alpha / np.mean(~np.isnan(problem.signals))
        yield from problem.rows(
            "lasso, 30% missing",
            f"about {count} non-zeros",
            partial(lasso, alpha=alpha),
            masked(spams.lassoMask, lambda1=penalty, mode=2),
            partial(problem.same_objective, alpha),
        )


def problems() -> Iterator[Problem]:
    if (data := traffic()) is not None:
        train, test, _ = data.centred()
        atoms = KSVD(max_iter=10, random_state=0).fit(train).components_
        yield Problem("pems_la, 228 x 456", test, atoms, 6, len(test))
    for n_nodes, count, atom_sparsity, n_signals, *_ in SIZES:
        signals = np.random.default_rng(1).normal(size=(n_signals, n_nodes))
        atoms, n_shared = sparse_atoms(n_nodes, atom_sparsity), 100 if n_nodes > 1000 else 2500
        yield Problem(f"{n_nodes} x {2 * n_nodes}", signals, atoms, count, n_shared)


def problem_rows(problem: Problem) -> Iterator[Comparison]:
    for positive in (False, True):
        for count in (10, 30):
            yield from lasso_rows(problem, count, positive)
    yield from gap_rows(problem.with_gaps(*((128, 12) if problem.is_large else (1024, 1024))))


def comparisons() -> Iterator[Comparison]:
    for problem in problems():
        yield from problem_rows(problem)
