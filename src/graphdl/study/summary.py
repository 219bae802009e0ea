"""Gather one experiment's scores into its named tables and its summary.

The summary, results/summaries/<experiment>.npz, is all that claims, figures and the page
read. It is an archive of a dict:

name, title     the experiment's name, and a line for readers
kind            "regression" or "signals"
substitute      why the data stands in for the paper's, or None
unit_name       the data's own unit, such as "mph"; may be empty
unit            the unit to show first: "scaled" or "original"
sparsity        T, the number of atoms that the dictionaries were trained with, or None
seed, checksums the seed, and the SHA-256 of each input file by name
notes           lines that say what the readers did
left_out        method -> why it was not run
best            task -> the method with the lowest validation error
shape           [rows, columns] of the data
n_train, n_test rows in the first repeat
overlapping     whether the repeats split the same rows
table           the rows of tables/<experiment>.csv, as dicts: method, setting, task, level
                (None for regression), metric, unit, mean, sd (None for one repeat), n
scores          the rows of scores/<experiment>.csv: method, setting, task, level, metric, unit,
                repeat, value, parameters (JSON), cpu_seconds
runs            a dict for each method and setting: method, setting, and
    parameters, cpu_seconds   a dict and a training time per repeat
    history       the first repeat's error per iteration, or None
    search        None, or points (dicts) and errors (repeats x points, on validation data)
    validation    task -> validation error; for the main setting
    predictions   regression: the first repeat's estimates of `test_target`
    smoothness    regression with a graph: a value per repeat
    atoms         dictionaries: the six most used atoms of the first repeat, in rows
    per_signal    with one repeat: "task/level" -> each test signal's squared error
test_target     regression: the first repeat's test targets, in `unit`
test_groups     the group of each test row of the first repeat
layout          signals: coordinates (N x 2, or None), geographic (they are latitude and
                longitude), edges (pairs: each node's three strongest links), and partitions
                (a label per node for depths 1 to 4 of the Haar tree; may be empty). Or None.

Metrics are mse and mae for regression and rmse for signals; `stored_numbers` (task
approximation, level T) is a dictionary's size. Denoising in the setting `main` is the paper's,
with T atoms; `known_noise` and `estimated_noise` use `denoise`. Filling has the settings
`scattered`, `regions` and `outages`. Other settings are named in the config.
"""
