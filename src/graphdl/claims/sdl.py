"""The claims of the SDL paper."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from graphdl.claims import comparisons
from graphdl.claims.claim import Claim, Variant
from graphdl.claims.comparisons import ALMOST_AS_GOOD, Of, beats

_SMALL, _LARGE = "sdl_synthetic_256", "sdl_synthetic_4096"
_START, _DOMAIN, _DATA = "the start", "the graph", "the data set"
_STARTS = {"start_basis": "from the basis", "start_signals": "from signals"}
_OWN_STARTS = {_START: "each from its usual start"}
_SQUARE = {_DOMAIN: "on a square of side 5"}
_LOS_ANGELES = {_DATA: "on substitute data from Los Angeles"}
_TRAFFIC = {"pems_la": _LOS_ANGELES, "pems_alameda": {_DATA: "on substitute data from Alameda"}}


def _started(start: str) -> dict[str, str]:
    return {_START: f"starting {_STARTS[start]}"}


def _against(
    rivals: tuple[str, ...],
    setting: str = "main",
    others: str = "main",
    compare: Callable[..., Any] = beats,
    task: str = "",
) -> Callable[..., Any]:
    """K-SVD shares SDL's start. The other rivals have no such choice, and come from `others`."""
    theirs = [Of(name, setting if name == "ksvd" else others, task) for name in rivals]
    return partial(compare, ours=Of("sdl", setting, task), rivals=theirs)


def _on_a_reading(setting: str, words: str, rivals: tuple[str, ...]) -> Iterator[Variant]:
    for start, suffix in zip(_STARTS, ("", "_signals"), strict=True):
        conditions = {_DOMAIN: words} | _started(start)
        yield Variant(_SMALL, conditions, _against(rivals, setting + suffix, setting))


def _on_small_graphs(rivals: tuple[str, ...], **how: Any) -> list[Variant]:
    return [
        Variant(_SMALL, _SQUARE | _started(start), _against(rivals, start, **how))
        for start in _STARTS
    ]


def _on_traffic(rivals: tuple[str, ...], **how: Any) -> list[Variant]:
    variants = []
    for name, data in _TRAFFIC.items():
        variants += [
            Variant(name, data | _started(start), _against(rivals, start, **how))
            for start in _STARTS
        ]
        centred = data | {"centring": "with all signals centred"}
        variants.append(Variant(name, centred, _against(rivals, "centred", "centred", **how)))
    return variants


_ALL = ("ksvd", "polynomial", "haar")
_SCALABLE = ("haar", "ksvd")
_LEARNED = ("ksvd", "polynomial")
_nearly = partial(beats, limit=ALMOST_AS_GOOD)
_FASTER = Variant(
    _SMALL,
    {"the penalties": "with both of its penalties on"},
    partial(comparisons.faster, ours=Of("sdl"), slow=Of("dgrdl", "both_penalties")),
)
_DENSITY = {_DOMAIN: "on a graph as dense as the small one"}

CLAIMS = [
    Claim(
        "sdl_256_beats",
        "On 256 nodes, SDL beats K-SVD, the polynomial dictionary and the Haar basis (Fig. 1a)",
        [
            *_on_small_graphs(_ALL),
            *_on_a_reading("short_edges", "on the unit square with short edges only", _ALL),
        ],
        [Variant(_SMALL, _SQUARE | _OWN_STARTS, _against(_ALL))],
        [*_on_a_reading("unit_square", "on the unit square's nearly complete graph", _SCALABLE)],
    ),
    Claim(
        "sdl_near_dgrdl",
        "On 256 nodes, SDL is almost as good as DGRDL: within 5%",
        _on_small_graphs(("dgrdl",), compare=_nearly),
        [Variant(_SMALL, _SQUARE | _OWN_STARTS, _against(("dgrdl",), compare=_nearly))],
    ),
    Claim(
        "sdl_faster", "SDL trains much faster than DGRDL: at least 5 times", [_FASTER], [_FASTER]
    ),
    Claim(
        "sdl_4096_beats",
        "On 4096 nodes, SDL beats K-SVD and the Haar basis (Fig. 1b)",
        [
            Variant(
                _LARGE,
                _DENSITY | {_START: f"with SDL starting {words}"},
                partial(beats, ours=Of("sdl", start), rivals=[Of("haar"), Of("ksvd")]),
            )
            for start, words in _STARTS.items()
        ],
        [Variant(_LARGE, _DENSITY | _OWN_STARTS, _against(_SCALABLE))],
        [
            Variant(
                experiment,
                {_DOMAIN: f"{words}, from the reference run of `extended`"},
                partial(beats, ours=Of("sdl"), rivals=[*map(Of, rivals)]),
            )
            for experiment, words, rivals in (
                ("sdl_4096_basis", "with K-SVD starting from the basis", ["ksvd"]),
                ("sdl_4096_dense", "on a square of side 5, which is 16 times as dense", ["haar"]),
            )
        ],
    ),
    Claim(
        "sdl_traffic_approximation",
        "SDL approximates traffic better than K-SVD and the polynomial dictionary (Fig. 2a)",
        _on_traffic(_LEARNED),
    ),
    Claim(
        "sdl_traffic_denoising",
        "SDL denoises traffic better than K-SVD and the polynomial dictionary (Fig. 2b)",
        _on_traffic(_LEARNED, compare=comparisons.beats_at_every_level, task="denoising"),
    ),
    Claim(
        "sdl_traffic_near_dgrdl",
        "On traffic, SDL is almost as good as DGRDL: within 5%",
        _on_traffic(("dgrdl",), compare=_nearly),
    ),
    Claim(
        "sdl_scarce_data",
        "SDL gains on K-SVD as training signals get scarce",
        [
            Variant(
                "pems_la",
                _LOS_ANGELES | _started(start),
                partial(comparisons.gains_when_scarce, scarce=scarce, plenty=start),
            )
            for start, scarce in zip(_STARTS, ("scarce", "scarce_signals"), strict=True)
        ],
    ),
    Claim(
        "sdl_retraining",
        "Retraining SDL for each number of atoms lowers its error",
        [
            Variant(
                "pems_la",
                _LOS_ANGELES,
                partial(
                    comparisons.retraining_helps, settings={3: "retrained_3", 12: "retrained_12"}
                ),
            )
        ],
    ),
]
