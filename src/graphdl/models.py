"""A trained estimator with the preprocessing and the column names that travel with it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from graphdl.clock import Clock, as_dates, in_steps, index_times
from graphdl.errors import InputError
from graphdl.labels import are_positions, names_of, places_of, without_mask
from graphdl.needs import Needs
from graphdl.parameters import Range, check_value


@dataclass(frozen=True)
class Scaling:
    """An affine map of each column, which also fills gaps with the training means."""

    means: np.ndarray
    offset: np.ndarray
    width: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, kind: Literal["none", "minmax", "standard"]) -> "Scaling":
        """Learn the map from training rows."""
        observed = ~np.isnan(values)
        means = np.nansum(values, axis=0) / np.maximum(observed.sum(axis=0), 1)
        if kind == "none":
            return cls(np.asarray(means), np.zeros_like(means), np.ones_like(means))
        filled = np.where(observed, values, means)
        span = np.ptp(filled, axis=0)
        offset, width = (
            (filled.min(axis=0), span) if kind == "minmax" else (means, filled.std(axis=0))
        )
        # A constant column has a spread of rounding errors only, which must not be blown up.
        varies = span > 1e-12 * np.abs(means)
        return cls(np.asarray(means), np.asarray(offset), np.where(varies, width, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Fill and scale."""
        return (np.where(np.isnan(values), self.means, values) - self.offset) / self.width

    def undo(self, values: np.ndarray) -> np.ndarray:
        """Return to the original units."""
        return values * self.width + self.offset


@dataclass(frozen=True)
class TableModel:
    """A regressor that takes raw features and answers in the target's units.

    `validation_errors` are absolute errors, in the target's unit, on rows that were held out.
    """

    method: str
    estimator: Any
    schema: dict[str, Any]
    features: Scaling
    target: Scaling
    validation_errors: np.ndarray | None = None

    def predict(self, features: Any) -> np.ndarray:
        """Estimate the target. Missing features count as their training means.

        A DataFrame's columns are matched by name, and an array's follow `schema["features"]`.
        """
        if _has_names(features, self.schema, "features"):
            features = _with_indicators(features, self.schema.get("encodings", ()))
            places = places_of(self.schema["features"], names_of(features.columns), "the frame")
            features = features.iloc[:, places]
        scaled = self.features.apply(_numbers(features, len(self.features.means)).astype(float))
        return self.target.undo(self.estimator.predict(scaled))

    def interval(self, features: Any, coverage: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends of a range that holds the target of `coverage` of new rows.

        Its half-width is a quantile of the validation errors, as in split conformal prediction.
        """
        check_value(coverage, Annotated[float, Range(above=0, below=1)], "coverage")
        if self.validation_errors is None:
            raise InputError(
                f"this {self.method} model holds no validation errors, so it has no intervals; "
                "train it again with graphdl compare"
            )
        errors = np.sort(np.ravel(self.validation_errors))
        rank = int(np.ceil(round((len(errors) + 1) * coverage, 9)))
        if rank > len(errors):
            raise InputError(
                f"{len(errors)} validation errors are too few for a coverage of {coverage:g}; "
                f"they allow at most {len(errors)}/{len(errors) + 1}"
            )
        estimates = self.predict(features)
        return estimates - errors[rank - 1], estimates + errors[rank - 1]


@dataclass(frozen=True)
class SignalModel:
    """A model of signals that was trained on `values / scale` and works in the data's units.

    A DataFrame's columns are matched by name, and an array's follow `schema["nodes"]`. Results are
    arrays, with the rows and columns in the order given.
    """

    method: str
    estimator: Any
    schema: dict[str, Any]
    scale: float

    def denoise(self, values: Any, noise_sd: float | None = None) -> np.ndarray:
        """Remove noise of the given standard deviation, or of an estimated one."""
        signals, back = self._in_model_order(values)
        level = None if noise_sd is None else noise_sd / self.scale
        denoised = self._denoiser().denoise(signals / self.scale, noise_sd=level)
        return self._unscaled(denoised)[:, back]

    def estimate_noise(self, values: Any) -> float:
        """The standard deviation of the noise."""
        signals, _ = self._in_model_order(values)
        return float(self._denoiser().estimate_noise(signals / self.scale) * self.scale)

    def fill(self, values: Any, times: Any = None) -> np.ndarray:
        """Replace each NaN, and leave every other value exactly as it is.

        `times` are dates or sampling steps, and by default a DataFrame's index of times.
        """
        signals, back = self._in_model_order(values)
        if times is None and getattr(self.estimator, "needs", Needs()).times:
            times = index_times(values)
        step = self.schema.get("step_seconds")
        if step and as_dates(times) is not None and not getattr(self.estimator, "clock_", None):
            clock = replace(Clock.of(times) or Clock(step, 0), step_seconds=step)
            times = in_steps(times, len(signals), clock)
        scaled = signals if self.scale == 1 else signals / self.scale
        filled = self._unscaled(self.estimator.fill(scaled, times=times))
        np.copyto(filled, signals, where=~np.isnan(signals))
        return filled[:, back]

    def _in_model_order(self, values: Any) -> tuple[np.ndarray, np.ndarray | slice]:
        """The values with their columns in the model's order, and what puts them back."""
        if not _has_names(values, self.schema, "nodes"):
            return _numbers(values, None), slice(None)
        nodes, given = self.schema["nodes"], names_of(values.columns)
        places = places_of(nodes, given, "the frame")
        return _numbers(values, None)[:, places], places_of(given, nodes, "the model")

    def _unscaled(self, values: np.ndarray) -> np.ndarray:
        """Work in place. Rounding must not carry an estimate that lies on a bound across it."""
        ranges = getattr(self.estimator, "ranges_", None)
        limits = [] if ranges is None else [ranges.floor, ranges.ceiling]
        on_bounds = [(bounds, values == bounds) for bounds in limits if np.isfinite(bounds).any()]
        values *= self.scale
        for bounds, cells in on_bounds:
            np.copyto(
                values, [float(f"{bound * self.scale:.14g}") for bound in bounds], where=cells
            )
        return values

    def _denoiser(self) -> Any:
        if not hasattr(self.estimator, "denoise"):
            raise InputError(f"a {self.method} model only fills gaps; use best-denoising.npz")
        return self.estimator


def _has_names(values: Any, schema: dict[str, Any], kind: str) -> bool:
    """Whether both the frame and the model's training file name their columns."""
    if not (hasattr(values, "columns") and schema.get(kind) and schema.get("named", True)):
        return False
    given = names_of(values.columns)
    return not are_positions(given) or set(given) == set(schema[kind])


def _with_indicators(frame: Any, encodings: Any) -> Any:
    """Add a column `name=category` for each category of a column of text."""
    added = {}
    for encoding in encodings:
        if "categories" in encoding and encoding["name"] in frame.columns:
            text = frame[encoding["name"]].map(_spelling)
            known = text.isin([_spelling(category) for category in encoding["categories"]])
            for category in encoding["indicators"]:
                chosen = (text == _spelling(category)).astype(float)
                added[f"{encoding['name']}={category}"] = chosen.where(known)
    return frame.assign(**added)


def _spelling(text: Any) -> str:
    return " ".join(str(text).split()).casefold()


def _numbers(values: Any, n_columns: int | None) -> np.ndarray:
    """Rows of floats, with NaN for missing and masked entries. float32 stays float32."""
    try:
        if hasattr(values, "columns") and not all(kind == np.float32 for kind in values.dtypes):
            values = values.to_numpy(dtype=float, na_value=np.nan)
        rows = np.asarray(without_mask(values))
        rows = rows if rows.dtype == np.float32 else rows.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the values must be numbers: {error}") from error
    if rows.ndim != 2 or n_columns not in (None, rows.shape[1]):
        raise InputError(f"expected rows of {n_columns or 'several'} values, not {rows.shape}")
    return rows
