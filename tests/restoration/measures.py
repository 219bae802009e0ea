import numpy as np


def rmse(estimate, truth):
    return np.sqrt(np.nanmean((estimate - truth) ** 2))


def noisy(signals, noise_sd):
    return signals + np.random.default_rng(1).normal(0, noise_sd, signals.shape)


def scattered(signals, share):
    return np.where(np.random.default_rng(2).random(signals.shape) < share, np.nan, signals)
