"""The list of methods. A new method is an estimator file and an entry here.

Estimators are named by dotted path, so that planning a run imports none of them.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from graphdl.errors import InputError

REGRESSION = ("regression",)
RESTORATION = ("denoising", "filling")
DICTIONARY = ("approximation", *RESTORATION)


@dataclass(frozen=True)
class Method:
    """What the workflow and the report must know about a method."""

    estimator: str
    label: str
    tasks: tuple[str, ...]
    # "paper": compared in a paper. "baseline": added for context. "extension": this project's.
    role: Literal["paper", "baseline", "extension"]
    colour: str
    # The cached graph artifact that it is given: "graph", "basis" or a kind of Laplacian.
    needs: str | None = None
    fixed: dict[str, Any] = field(default_factory=dict)
    costly: bool = False  # each grid point gets a job
    learns_once: bool = False  # its learned_parameters_ are fitted once per data set
    uses_unlabelled: bool = False  # rows without a target take part
    uses_time: bool = False  # trained on consecutive rows, with their times
    max_rows: int | None = None
    max_columns: int | None = None


# Dense N x N or N x K arrays of float64 pass a few GB beyond this many nodes.
_DENSE = 5000

METHODS = {
    "gdlr": Method("regression.gdlr.GDLR", "GDLR", REGRESSION, "paper", "#0072B2", "normalised"),
    "dlr": Method(
        "regression.gdlr.GDLR", "DLR", REGRESSION, "paper", "#56B4E9", fixed={"beta": 0.0}
    ),
    "lr": Method("regression.least_squares.LeastSquares", "LR", REGRESSION, "paper", "#009E73"),
    "kr": Method(
        "regression.nadaraya_watson.NadarayaWatson",
        "KR",
        REGRESSION,
        "paper",
        "#E69F00",
        max_rows=50_000,
    ),
    "gp": Method(
        "regression.gaussian_process.GaussianProcess",
        "Gaussian process",
        REGRESSION,
        "baseline",
        "#CC79A7",
        learns_once=True,
        max_rows=2000,
    ),
    "boosting": Method(
        "regression.boosting.Boosting",
        "Gradient boosting",
        REGRESSION,
        "baseline",
        "#777777",
        max_rows=200_000,
    ),
    "kernel_gdlr": Method(
        "regression.kernel_gdlr.KernelGDLR",
        "Kernel GDLR",
        REGRESSION,
        "extension",
        "#D55E00",
        uses_unlabelled=True,
    ),
    "sdl": Method("dictionaries.sdl.SDL", "SDL", DICTIONARY, "paper", "#0072B2", "basis"),
    "ksvd": Method(
        "dictionaries.ksvd.KSVD", "K-SVD", DICTIONARY, "paper", "#E69F00", max_columns=_DENSE
    ),
    "haar": Method(
        "dictionaries.haar.HaarDictionary", "Haar basis", DICTIONARY, "paper", "#009E73", "basis"
    ),
    "polynomial": Method(
        "dictionaries.polynomial.PolynomialDictionary",
        "Polynomial",
        DICTIONARY,
        "paper",
        "#CC79A7",
        "normalised",
        max_columns=_DENSE,
    ),
    "dgrdl": Method(
        "dictionaries.dgrdl.DGRDL",
        "DGRDL",
        DICTIONARY,
        "paper",
        "#000000",
        "trace_scaled",
        costly=True,
        max_rows=50_000,
        max_columns=_DENSE,
    ),
    "gems": Method(
        "dictionaries.gems.GEMS",
        "GEMS (re-derived)",
        DICTIONARY,
        "baseline",
        "#56B4E9",
        "trace_scaled",
        costly=True,
        max_rows=50_000,
        max_columns=_DENSE,
    ),
    "gft": Method(
        "dictionaries.fourier.FourierDictionary",
        "Graph Fourier basis",
        DICTIONARY,
        "baseline",
        "#999999",
        "combinatorial",
        max_columns=_DENSE,
    ),
    "pca": Method(
        "dictionaries.pca.PCADictionary",
        "PCA",
        DICTIONARY,
        "baseline",
        "#999933",
        max_columns=_DENSE,
    ),
    "adaptive_sdl": Method(
        "dictionaries.adaptive_sdl.AdaptiveSDL",
        "Adaptive SDL",
        DICTIONARY,
        "extension",
        "#D55E00",
        "graph",
    ),
    "wiener": Method(
        "restoration.wiener.Wiener",
        "Wiener",
        RESTORATION,
        "baseline",
        "#332288",
        max_columns=_DENSE,
    ),
    "tikhonov": Method(
        "restoration.tikhonov.Tikhonov",
        "Tikhonov",
        RESTORATION,
        "baseline",
        "#44AA99",
        "combinatorial",
        max_columns=_DENSE,
    ),
    "temporal": Method(
        "restoration.temporal.Temporal",
        "Interpolation in time",
        ("filling",),
        "baseline",
        "#117733",
        uses_time=True,
    ),
    "spacetime": Method(
        "restoration.spacetime.SpaceTime",
        "Space and time",
        ("filling",),
        "extension",
        "#882255",
        "graph",
        uses_time=True,
        max_columns=_DENSE,
    ),
}

# Rows of the denoising tables under this name give the error of the noisy input itself.
NOISY_INPUT = "noisy_input"


def base_name(name: str) -> str:
    """The method that a name such as `ksvd_centred` is a variant of."""
    matches = [base for base in METHODS if name == base or name.startswith(f"{base}_")]
    if not matches:
        raise InputError(f"unknown method {name!r}; the methods are {', '.join(METHODS)}")
    return max(matches, key=len)


def method(name: str) -> Method:
    """The entry of a method or of its variant."""
    return METHODS[base_name(name)]


def label(name: str) -> str:
    """A name for readers.

    >>> label("ksvd_centred")
    'K-SVD (centred)'
    """
    if name == NOISY_INPUT:
        return "Noisy input"
    suffix = name.removeprefix(base_name(name)).replace("_", " ").strip()
    return f"{method(name).label} ({suffix})" if suffix else method(name).label
