"""Dictionary learning on graphs.

Names are imported on first use, so the command line and the Snakefile start quickly.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULE_OF = {
    "omp": "coding.omp",
    "lasso": "coding.lasso",
    "OMPCoder": "coding.coders",
    "LassoCoder": "coding.coders",
    "haar_basis": "graphs.haar",
    "adaptive_basis": "graphs.adaptive",
    "gaussian_graph": "graphs.weights",
    "knn_graph": "graphs.weights",
    "inverse_distance_graph": "graphs.weights",
    "sensor_graph": "graphs.sensor",
    "laplacian": "graphs.laplacians",
    "fourier_basis": "graphs.fourier",
    "KSVD": "dictionaries.ksvd",
    "SDL": "dictionaries.sdl",
    "AdaptiveSDL": "dictionaries.adaptive_sdl",
    "DGRDL": "dictionaries.dgrdl",
    "GEMS": "dictionaries.gems",
    "PolynomialDictionary": "dictionaries.polynomial",
    "HaarDictionary": "dictionaries.haar",
    "FourierDictionary": "dictionaries.fourier",
    "PCADictionary": "dictionaries.pca",
    "GDLR": "regression.gdlr",
    "KernelGDLR": "regression.kernel_gdlr",
    "LeastSquares": "regression.least_squares",
    "NadarayaWatson": "regression.nadaraya_watson",
    "GaussianProcess": "regression.gaussian_process",
    "Boosting": "regression.boosting",
    "Wiener": "restoration.wiener",
    "Tikhonov": "restoration.tikhonov",
    "Temporal": "restoration.temporal",
    "SpaceTime": "restoration.spacetime",
    "clean": "cleaning.clean",
    "save": "storage",
    "load": "storage",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'graphdl' has no attribute {name!r}")
    value = getattr(import_module(f"graphdl.{_MODULE_OF[name]}"), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return __all__
