"""Remove white noise that was added to test signals."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from graphdl.tasks.base import MEAN, NOISY_INPUT, BaseTask, Case, Metric, Score, ascending, rmse

_VALIDATION_ROWS = 200


class Task(BaseTask):
    title = "Denoising with a fixed number of atoms"
    data = "signals"
    calls = "denoise"
    metrics: ClassVar = {"rmse": Metric("RMSE")}
    level_axis = "Noise sd / data sd"
    level_format = "noise {:g}"
    headline_level = 0.5
    variants: ClassVar = {
        "known_noise": "Denoising, noise level given",
        "estimated_noise": "Denoising, noise level estimated",
    }
    variant_modules = ("graphdl.restoration.dictionary",)
    relative_to = NOISY_INPUT
    note = "Noise is a multiple of the data's standard deviation."

    noise: list[PositiveFloat] = []
    restoration_rows: PositiveInt = 600

    def is_asked(self, with_variants: bool) -> bool:
        return bool(self.noise)

    def scores(self, case: Case) -> Iterator[Score]:
        model, means = case.model, case.training_means()
        for level in ascending(self.noise):
            if hasattr(model.estimator, "approximate"):  # the SDL paper's denoiser
                clean, noisy, _ = _with_noise(case, level)
                denoised = model.estimator.approximate(noisy / model.scale) * model.scale
                yield Score("rmse", rmse(denoised, clean), level)
                yield Score("rmse", rmse(means, clean), level, trivial=MEAN)
            if case.with_variants:
                clean, noisy, noise_sd = _with_noise(case, level, self.restoration_rows)
                for variant, told in zip(self.variants, (noise_sd, None), strict=True):
                    yield Score("rmse", rmse(model.denoise(noisy, told), clean), level, variant)
                    yield Score("rmse", rmse(noisy, clean), level, variant, NOISY_INPUT)
                    yield Score("rmse", rmse(means, clean), level, variant, MEAN)

    def validation(self, case: Case) -> float:
        clean, noisy, noise_sd = _with_noise(case, 0.5, _VALIDATION_ROWS)
        return rmse(case.model.denoise(noisy, noise_sd), clean)


def _with_noise(
    case: Case, level: float, limit: int | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Test signals, the same with noise, and its sd: `level` times that of the training data."""
    clean = case.test_rows(limit)
    noise_sd = level * float(np.nanstd(case.problem.values[case.part.train]))
    noise = case.rng("noise", level).standard_normal(clean.shape)
    return clean, (clean + noise_sd * noise).astype(clean.dtype), noise_sd
