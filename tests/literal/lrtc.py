"""LRTC-TNN (Chen, Yang and Sun 2020), with the settings of its published Hangzhou figures."""

import numpy as np


def lrtc_tnn(tensor, spared=0.1, rho=1e-5, rounds=100):
    gaps, filled = np.isnan(tensor), np.nan_to_num(tensor)
    parts, duals = np.zeros((2, 3, *tensor.shape))
    for _ in range(rounds):
        rho *= 1.05
        for axis in range(3):
            moved = np.moveaxis(filled - duals[axis] / rho, axis, 0)
            rows = moved.reshape(len(moved), -1)
            energies, vectors = np.linalg.eigh(rows @ rows.T)
            threshold = 1 / (3 * rho)
            kept = energies > threshold**2
            shares = 1 - threshold / np.sqrt(energies[kept])
            shares[-int(np.ceil(spared * len(rows))) :] = 1
            shrunk = (vectors[:, kept] * shares) @ (vectors[:, kept].T @ rows)
            parts[axis] = np.moveaxis(shrunk.reshape(moved.shape), 0, axis)
        filled = np.where(gaps, (parts + duals / rho).mean(axis=0), filled)
        duals += rho * (parts - filled)
    return parts.mean(axis=0)
