"""The methods that a config can name without giving an `estimator`."""

from dataclasses import dataclass, field
from typing import Any, Literal

# "paper": compared in a paper. "baseline": added for context. "extension": this project's.
Role = Literal["paper", "baseline", "extension"]


@dataclass(frozen=True)
class Method:
    """How a method is built and shown. Its class says what it needs and what it can do."""

    estimator: str  # a dotted path, or a public name of graphdl
    label: str
    role: Role = "baseline"
    colour: str | None = None  # by default, a spare one
    fixed: dict[str, Any] = field(default_factory=dict)
    uses_graph: bool = True


REGRESSORS = {
    "gdlr": Method("GDLR", "GDLR", "paper", "#0072B2"),
    "dlr": Method("GDLR", "DLR", "paper", "#56B4E9", fixed={"beta": 0.0}, uses_graph=False),
    "lr": Method("LeastSquares", "LR", "paper", "#009E73"),
    "kr": Method("NadarayaWatson", "KR", "paper", "#E69F00"),
    "gp": Method("GaussianProcess", "Gaussian process", "baseline", "#CC79A7"),
    "boosting": Method("Boosting", "Gradient boosting", "baseline", "#777777"),
    "kernel_gdlr": Method("KernelGDLR", "Kernel GDLR", "extension", "#D55E00"),
}
SIGNAL_MODELS = {
    "sdl": Method("SDL", "SDL", "paper", "#0072B2"),
    "ksvd": Method("KSVD", "K-SVD", "paper", "#E69F00"),
    "haar": Method("HaarDictionary", "Haar basis", "paper", "#009E73"),
    "polynomial": Method("PolynomialDictionary", "Polynomial", "paper", "#CC79A7"),
    "dgrdl": Method("DGRDL", "DGRDL", "paper", "#000000"),
    "gems": Method("GEMS", "GEMS (re-derived)", "baseline", "#56B4E9"),
    "gft": Method("FourierDictionary", "Graph Fourier basis", "baseline", "#999999"),
    "pca": Method("PCADictionary", "PCA", "baseline", "#999933"),
    "adaptive_sdl": Method("AdaptiveSDL", "Adaptive SDL", "extension", "#D55E00"),
    "wiener": Method("Wiener", "Wiener", "baseline", "#332288"),
    "tikhonov": Method("Tikhonov", "Tikhonov", "baseline", "#44AA99"),
    "temporal": Method("Temporal", "Interpolation in time", "baseline", "#117733"),
    "spacetime": Method("SpaceTime", "Space and time", "extension", "#882255"),
}
METHODS = REGRESSORS | SIGNAL_MODELS


def listed_name(name: str) -> str | None:
    """The listed method that a name such as `ksvd_centred` is, or is a variant of."""
    matches = [base for base in METHODS if name == base or name.startswith(f"{base}_")]
    return max(matches, key=len, default=None)
