"""Split the rows by whole groups: training and test, then validation inside the training part."""

from typing import Any

import numpy as np

from graphdl.errors import InputError
from graphdl.study.dataset import Dataset, Part, Problem, Splits
from graphdl.study.seeds import stream

_NO_ROWS = np.empty(0, dtype=np.intp)


def split(settings: dict[str, Any], dataset: Dataset) -> Splits:
    """Every repeat's parts. Rows of a group never fall on both sides."""
    repeats, folds = [], []
    for repeat in range(settings["repeats"]):
        splitter = _Splitter(settings, dataset, repeat)
        part = splitter.outer()
        repeats.append(part)
        folds.append(splitter.folds(part))
    first = _Splitter(settings, dataset, 0)
    final = (
        first.part("final", first.rows, _NO_ROWS, first.unlabelled) if settings["refit"] else None
    )
    return Splits(repeats, folds, final, first.groups[repeats[0].test])


def _groups(problem: Problem, by: str) -> np.ndarray:
    if by in problem.groupings:
        return problem.groupings[by]
    if by in ("auto", "row"):
        return np.arange(len(problem.values))
    raise InputError(f"split.by: this data cannot be split by {by}")


class _Splitter:
    def __init__(self, settings: dict[str, Any], dataset: Dataset, repeat: int) -> None:
        self.settings, self.repeat = settings, repeat
        self.index = repeat if len(dataset.problems) > 1 else 0
        self.problem = dataset.problems[self.index]
        self.groups = _groups(self.problem, settings["by"])
        if self.problem.target is None:
            usable = ~np.isnan(self.problem.values).all(axis=1)
            self.unlabelled = _NO_ROWS
        else:
            usable = ~np.isnan(self.problem.target)
            self.unlabelled = np.flatnonzero(~usable)
        self.rows = np.flatnonzero(usable)

    def rng(self, *purpose: object) -> np.random.Generator:
        return stream(self.settings["seed"], self.repeat, *purpose)

    def shuffled_ranks(self, rows: np.ndarray, purpose: str, at_least: int) -> np.ndarray:
        """The place of each row's group in a random order of the groups."""
        names, members = np.unique(self.groups[rows], return_inverse=True)
        if len(names) < at_least:
            raise InputError(
                f"too few rows: the {purpose} split needs {at_least} distinct rows or groups, "
                f"but has {len(names)}"
            )
        return self.rng(purpose).permutation(len(names))[members]

    def hold_out(
        self, rows: np.ndarray, purpose: str, share: float, count: int | None = None
    ) -> np.ndarray:
        """A mask of the rows in a share of the groups, or in enough groups for `count` rows."""
        ranks = self.shuffled_ranks(rows, purpose, at_least=2)
        sizes = np.bincount(ranks)
        if count and count >= len(rows):
            raise InputError(
                f"split.test_rows: {count} leaves none of the {len(rows)} rows to train on"
            )
        held = np.searchsorted(sizes.cumsum(), count) + 1 if count else round(share * len(sizes))
        return ranks < np.clip(held, 1, len(sizes) - 1)

    def sample(self, rows: np.ndarray, limit: int | None, purpose: str) -> np.ndarray:
        # A prefix of one shuffle, so that a smaller sample lies within a larger one.
        return np.sort(self.rng(purpose).permutation(rows)[:limit])

    def part(self, name: str, train: np.ndarray, test: np.ndarray, unlabelled: np.ndarray) -> Part:
        drawn_train = self.sample(train, self.settings["train_limit"], "training rows")
        drawn_test = self.sample(test, self.settings["test_limit"], "test rows")
        return Part(
            f"{self.repeat} {name}",
            self.index,
            self.repeat,
            drawn_train,
            drawn_test,
            unlabelled,
            train,
            test,
        )

    def outside(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return rows[~np.isin(self.groups[rows], self.groups[others])]

    def outer(self) -> Part:
        if self.problem.test_rows is None:
            held = self.hold_out(
                self.rows, "test", self.settings["test_share"], self.settings["test_rows"]
            )
        else:
            held = np.isin(self.rows, self.problem.test_rows)
        train, test = self.rows[~held], self.rows[held]
        labelled = self.sample(train, round(self.settings["labelled_share"] * len(train)), "labels")
        unlabelled = np.union1d(self.outside(self.unlabelled, test), np.setdiff1d(train, labelled))
        return self.part("train", labelled, test, unlabelled)

    def folds(self, outer: Part) -> list[Part]:
        if self.settings["regression"]:
            count = self.settings["folds"]
            fold_of = self.shuffled_ranks(outer.train, "validation", at_least=count) % count
            masks = [fold_of == fold for fold in range(count)]
        else:
            masks = [self.hold_out(outer.train, "validation", self.settings["validation_share"])]
        folds = []
        for fold, held in enumerate(masks):
            train, test = outer.train[~held], outer.train[held]
            whole_train = self.outside(outer.whole_train, test)
            whole_test = np.setdiff1d(outer.whole_train, whole_train)
            unlabelled = self.outside(outer.unlabelled, test)
            key = f"{self.repeat} fold {fold}"
            folds.append(
                Part(key, self.index, self.repeat, train, test, unlabelled, whole_train, whole_test)
            )
        return folds
