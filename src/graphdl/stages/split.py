"""Split the rows by whole groups: training and test, then validation inside the training part."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from graphdl.data.dataset import Dataset, Part, Splits
from graphdl.errors import InputError
from graphdl.sections import Section, Share
from graphdl.seeds import stream

_NO_ROWS = np.empty(0, dtype=np.intp)


class SplitSettings(Section):
    """An experiment's `split`."""

    repeats: PositiveInt = 5
    test_share: Share = 0.2
    test_rows: PositiveInt | None = None
    by: Literal["auto", "row", "file", "position", "week", "order", "time"] = "auto"
    train_limit: PositiveInt | None = None
    test_limit: PositiveInt | None = None
    folds: Annotated[int, Field(ge=2)] = 5
    validation_share: Share = 0.25
    labelled_share: Annotated[float, Field(gt=0, le=1)] = 1.0


def split(dataset: Dataset, settings: SplitSettings, seed: int, refit: bool = False) -> Splits:
    """Every repeat's parts. Rows of a group never fall on both sides."""
    splitters = [_Splitter(dataset, settings, seed, repeat) for repeat in range(settings.repeats)]
    parts = [splitter.outer() for splitter in splitters]
    folds = [splitter.folds(part) for splitter, part in zip(splitters, parts, strict=True)]
    first = splitters[0]
    final = first.part("final", first.rows, _NO_ROWS, first.unlabelled) if refit else None
    return Splits(parts, folds, final)


class _Splitter:
    def __init__(self, dataset: Dataset, settings: SplitSettings, seed: int, repeat: int) -> None:
        self.settings, self.seed, self.repeat = settings, seed, repeat
        self.index = repeat if len(dataset.problems) > 1 else 0
        self.problem = problem = dataset.problems[self.index]
        self.is_table = problem.target is not None
        is_dated_table = self.is_table and problem.times is not None
        self.by = "time" if settings.by == "auto" and is_dated_table else settings.by
        each_row = np.arange(len(problem.values))
        known = {"auto": each_row, "row": each_row, "order": each_row, "time": problem.times}
        groups = (known | problem.groupings).get(self.by)
        if groups is None:
            raise InputError(f"split.by: this data cannot be split by {self.by}")
        self.groups = groups
        if problem.target is None:
            usable, self.unlabelled = ~np.isnan(problem.values).all(axis=1), _NO_ROWS
        else:
            usable = ~np.isnan(problem.target)
            self.unlabelled = np.flatnonzero(~usable)
        self.rows = np.flatnonzero(usable)

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, purpose)

    def ranks(self, rows: np.ndarray, purpose: str, at_least: int) -> np.ndarray:
        """The place of each row's group in the order in which groups are held out."""
        names, members = np.unique(self.groups[rows], return_inverse=True)
        if len(names) < at_least:
            raise InputError(
                f"too few rows: the {purpose} split needs {at_least} distinct rows or groups, "
                f"but has {len(names)}"
            )
        if self.by == "time" or (self.by, purpose) == ("order", "test"):
            return len(names) - 1 - members
        return self.rng(purpose).permutation(len(names))[members]

    def hold_out(
        self, rows: np.ndarray, purpose: str, share: float, count: int | None = None
    ) -> np.ndarray:
        """A mask of the rows in a share of the groups, or in enough groups for `count` rows."""
        ranks = self.ranks(rows, purpose, at_least=2)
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
        drawn_train = self.sample(train, self.settings.train_limit, "training rows")
        drawn_test = self.sample(test, self.settings.test_limit, "test rows")
        return self.named(name, drawn_train, drawn_test, unlabelled, train, test)

    def named(self, name: str, *rows: np.ndarray) -> Part:
        return Part(f"{self.repeat} {name}", self.index, self.repeat, *rows)

    def apart_from(self, rows: np.ndarray, test: np.ndarray) -> np.ndarray:
        """The rows that may be trained on, when these are the test rows."""
        if self.by == "time":
            return rows[self.groups[rows] < self.groups[test].min()]
        return rows[~np.isin(self.groups[rows], self.groups[test])]

    def outer(self) -> Part:
        problem, settings, rows = self.problem, self.settings, self.rows
        if problem.train_rows is not None and problem.test_rows is not None:
            return self.part("train", problem.train_rows, problem.test_rows, _NO_ROWS)
        if self.by == "time" and self.repeat:  # each repeat ends earlier, the last near the middle
            rows = rows[~self.hold_out(rows, "test", self.repeat / (2 * settings.repeats))]
        if problem.test_rows is None:
            held = self.hold_out(rows, "test", settings.test_share, settings.test_rows)
        else:
            held = np.isin(rows, problem.test_rows)
        train, test = rows[~held], rows[held]
        labelled = self.sample(train, round(settings.labelled_share * len(train)), "labels")
        hidden = np.setdiff1d(train, labelled)
        return self.part(
            "train", labelled, test, np.union1d(self.apart_from(self.unlabelled, test), hidden)
        )

    def folds(self, outer: Part) -> list[Part]:
        count = self.settings.folds
        if not self.is_table:
            masks = [self.hold_out(outer.train, "validation", self.settings.validation_share)]
        elif self.by == "time":  # consecutive blocks of the later half
            ranks = self.ranks(outer.train, "validation", at_least=2 * count)
            masks = [2 * count * ranks // (ranks.max() + 1) == fold for fold in range(count)]
        else:
            ranks = self.ranks(outer.train, "validation", at_least=count)
            masks = [ranks % count == fold for fold in range(count)]
        return [self.fold(f"fold {n}", outer, outer.train[held]) for n, held in enumerate(masks)]

    def fold(self, name: str, outer: Part, test: np.ndarray) -> Part:
        train, unlabelled, whole_train = (
            self.apart_from(rows, test)
            for rows in (outer.train, outer.unlabelled, outer.whole_train)
        )
        whole_test = np.setdiff1d(outer.whole_train, whole_train)
        return self.named(name, train, test, unlabelled, whole_train, whole_test)
