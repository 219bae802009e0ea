"""How a benchmark row is described and measured.

An area is a module of this folder with any of `comparisons()`, which yields `Comparison`s,
`SCALE`, a list of `ScaleCase`s, and `measurements()`, which yields finished `Row`s.
A check returns a short text on the answer's quality, or fails an assertion.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from os import getpid
from statistics import median
from typing import Any

import psutil

from graphdl.threads import thread_count

# A short call is repeated for this long, so that one pause of the machine does not set its time.
MIN_SECONDS = 0.7


@dataclass
class Row:
    """One measured figure. `at_least` and `at_most` are its target, if it has one."""

    work: str
    size: str
    quantity: str
    measured: float
    at_least: float | None = None
    at_most: float | None = None
    seconds: float | None = None
    detail: str = ""
    answer: str = ""
    correct: bool = True

    @property
    def margin(self) -> float | None:
        """How many times better than its target the figure is."""
        margins = [] if self.at_least is None else [self.measured / self.at_least]
        margins += [] if self.at_most is None else [self.at_most / max(self.measured, 1e-9)]
        return min(margins, default=None)

    @property
    def verdict(self) -> str:
        if not self.correct:
            return "wrong answer"
        return "" if self.margin is None else "met" if self.margin >= 1 else "missed"


@dataclass
class Peer:
    """Another way to do the work, on the same threads and dtype.

    A slow peer may do a stated `share` of the work, and its time is scaled up, except for that of
    `setup`, a call with next to no work. `warm_up` is a small call that compiles it, made in place
    of a full one. `target` gives it a row of its own.
    """

    name: str
    run: Callable[[], Any]
    repeats: int = 3
    share: float = 1.0
    warm_up: Callable[[], Any] | None = None
    target: float | None = None
    setup: Callable[[], Any] | None = None

    @cached_property
    def timing(self) -> "Timing":
        """Measured once, however many comparisons share this peer."""
        return _rested(self.run, self.repeats, self.warm_up)

    @cached_property
    def seconds(self) -> float:
        """The time for all of the work."""
        fixed = 0 if self.setup is None else _rested(self.setup, self.repeats, self.warm_up).seconds
        return fixed + max(self.timing.seconds - fixed, 0) / self.share


@dataclass
class Comparison:
    """`ours` should be `target` times faster than the fastest peer.

    `check` gets our result and the peers' results by name. `floor` does only the arithmetic
    that the work cannot avoid. `warm_up` is as for a peer.
    """

    work: str
    size: str
    ours: Callable[[], Any]
    peers: list[Peer]
    target: float | None
    check: Callable[[Any, dict[str, Any]], str]
    repeats: int = 5
    floor: Callable[[], Any] | None = None
    warm_up: Callable[[], Any] | None = None


@dataclass
class ScaleCase:
    """Work that is measured at `size` and at a tenth of it, each in a fresh process.

    `prepare(size)` builds the input and returns the call to time, whose result goes to `check`.
    Both must be importable functions, or partials of them. A run at a hundredth of the size
    warms the process up, and a run of under 8 s is the median of 3. Peak memory includes the
    input, and no memory-mapped file.
    """

    work: str
    size: int
    prepare: Callable[[int], Callable[[], Any]]
    check: Callable[[Any], str]
    unit: str = "rows"
    max_gigabytes: float | None = None
    max_seconds: float | None = None
    max_time_growth: float | None = 15
    max_memory_growth: float | None = 12


@dataclass
class Timing:
    seconds: float
    result: Any = field(repr=False)


def timed(
    run: Callable[[], Any],
    repeats: int,
    warm_up: Callable[[], Any] | None = None,
    min_seconds: float = 0.0,
) -> Timing:
    """The median time of `repeats` calls, or of as many as fill `min_seconds`, and the last result.

    On one thread it is CPU time, which other programs on the machine disturb less than wall time.
    """
    clock = time.process_time if thread_count() == 1 else time.perf_counter
    (warm_up or run)()
    times: list[float] = []
    while len(times) < repeats or sum(times) < min_seconds:
        result = None
        start = clock()
        result = run()
        times.append(clock() - start)
    return Timing(median(times), result)


def checked(check: Callable[..., str], *results: Any) -> dict[str, Any]:
    try:
        return {"answer": check(*results), "correct": True}
    except AssertionError as error:
        return {"answer": " ".join(str(error).split())[:200], "correct": False}


def _rested(run: Callable[[], Any], repeats: int, warm_up: Any = None) -> Timing:
    # BLAS and OpenMP threads spin for a while after a call, which would slow the next contestant.
    time.sleep(0.15)
    return timed(run, repeats, warm_up, MIN_SECONDS)


def compare(comparison: Comparison) -> Iterator[Row]:
    ours = _rested(comparison.ours, comparison.repeats, comparison.warm_up)
    results = {peer.name: peer.timing.result for peer in comparison.peers}
    seconds = {peer.name: peer.seconds for peer in comparison.peers}
    answer = checked(comparison.check, ours.result, results)

    def row(peers: list[Peer], target: float | None) -> Row:
        fastest = min(peers, key=lambda peer: seconds[peer.name]).name
        detail = "; ".join(
            f"{peer.name} {seconds[peer.name]:.3g} s"
            + (f" (scaled from {peer.share:.2%} of the work)" if peer.share != 1 else "")
            for peer in peers
        )
        speed_up = seconds[fastest] / ours.seconds
        names = comparison.work, comparison.size, f"speed-up over {fastest}"
        return Row(*names, speed_up, target, seconds=ours.seconds, detail=detail, **answer)

    yield from (row([peer], peer.target) for peer in comparison.peers if peer.target is not None)
    if others := [peer for peer in comparison.peers if peer.target is None]:
        yield row(others, comparison.target)
    if comparison.floor is not None:
        floor = _rested(comparison.floor, min(comparison.repeats, 3), lambda: None).seconds
        names = comparison.work, comparison.size, "time over the floor"
        yield Row(*names, ours.seconds / floor, detail=f"its matrix products alone {floor:.3g} s")


def _run_case(case: ScaleCase, size: int) -> tuple[float, dict[str, Any]]:
    case.prepare(max(case.size // 100, 1))()
    run = case.prepare(size)
    timing = timed(run, repeats=1, warm_up=lambda: None)
    if timing.seconds < 8:
        del timing  # or its result would count toward the next run's memory
        timing = timed(run, repeats=3, warm_up=lambda: None)
    return timing.seconds, checked(case.check, timing.result)


def _in_fresh_process(case: ScaleCase, size: int) -> tuple[float, float, dict[str, Any]]:
    """Seconds, peak gigabytes and the checked answer."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(getpid).result())
        job, peak = pool.submit(_run_case, case, size), 0
        while not job.done():
            memory = worker.memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.005)
        seconds, answer = job.result()
    return seconds, peak / 1e9, answer


def scale(case: ScaleCase) -> Iterator[Row]:
    small_seconds, small_peak, small_answer = _in_fresh_process(case, case.size // 10)
    seconds, peak, answer = _in_fresh_process(case, case.size)
    names = case.work, f"{case.size:,} {case.unit}"
    yield Row(*names, "peak GB", peak, at_most=case.max_gigabytes, seconds=seconds, **answer)
    if case.max_seconds:
        yield Row(*names, "seconds", seconds, at_most=case.max_seconds)
    yield Row(
        *names,
        "time growth from a tenth",
        seconds / small_seconds,
        at_most=case.max_time_growth,
        detail=f"{small_seconds:.3g} s at a tenth",
        **small_answer,
    )
    yield Row(
        *names,
        "memory growth from a tenth",
        peak / small_peak,
        at_most=case.max_memory_growth,
        detail=f"{small_peak:.3g} GB at a tenth",
    )
