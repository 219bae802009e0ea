"""The claims of the GDLR paper."""

from functools import partial

from graphdl.claims import comparisons
from graphdl.claims.claim import Claim, Variant
from graphdl.claims.comparisons import Of, beats
from graphdl.claims.published import TABLE_I

_DATA = "the data set"
_PAPERS_SPLIT = {_DATA: "on the paper's split"}
_RANDOM_SPLITS = {_DATA: "over random splits of Energy"}
_SYNTHETIC = {_DATA: "on synthetic problems"}
_TUNING = "the rows that tune it"
_SIZES = (5, 7, 8)
_BASELINES = [Of("kr"), Of("lr"), Of("dlr")]
_PRINTED = [("lr", "mse"), ("lr", "mae"), ("kr", "mse"), ("kr", "mae"), ("dlr", "mse")]


def _size(count: int) -> dict[str, str]:
    return {"the number of atoms": f"with {count} atoms each"}


def _best_size(claim_id: str, method: str, claimed: int) -> Claim:
    on_test = {size: Of(method, "tuned_on_test", grid_size=size) for size in _SIZES}
    held_out = {size: Of(method, f"k{size}") for size in _SIZES}
    compare = partial(comparisons.best_size, claimed=claimed)
    tuning = {_TUNING: "tuned on its test rows"}
    return Claim(
        claim_id,
        f"{method.upper()} does best on Energy with {claimed} atoms",
        [Variant("energy", _RANDOM_SPLITS, partial(compare, sizes=held_out))],
        [Variant("energy_published", _PAPERS_SPLIT | tuning, partial(compare, sizes=on_test))],
    )


CLAIMS = [
    Claim(
        "gdlr_table1_ranking",
        "On synthetic data, GDLR beats KR, which beats LR, which beats DLR (Table I)",
        [
            Variant(
                "gdlr_synthetic",
                _SYNTHETIC,
                partial(comparisons.ranking, order=[Of(method) for method in TABLE_I]),
            )
        ],
    ),
    Claim(
        "gdlr_table2_values",
        "On Energy, the baselines score as printed: KR beats LR, which beats DLR (Table II)",
        [
            Variant(
                "energy",
                _RANDOM_SPLITS,
                partial(comparisons.ranking, order=[Of("kr"), Of("lr"), Of("dlr", "k5")]),
            )
        ],
        [
            Variant(
                "energy_published",
                _PAPERS_SPLIT,
                partial(comparisons.printed_values, cells=_PRINTED),
            )
        ],
    ),
    Claim(
        "gdlr_table2_ranking",
        "On Energy, GDLR beats KR, LR and DLR (Table II)",
        [Variant("energy", _RANDOM_SPLITS, partial(beats, ours=Of("gdlr"), rivals=_BASELINES))],
        [
            Variant(
                "energy_published",
                _PAPERS_SPLIT | {_TUNING: f"tuned on its {rows} rows"},
                partial(
                    beats, ours=Of("gdlr", setting), rivals=[Of("kr"), Of("lr"), Of("dlr", dlr)]
                ),
            )
            for rows, setting, dlr in (
                ("training", "main", "k5"),
                ("test", "tuned_on_test", "tuned_on_test"),
            )
        ],
    ),
    Claim(
        "gdlr_graph_helps",
        "The graph term helps: GDLR beats DLR with as many atoms",
        [
            Variant(
                experiment,
                data | _size(size),
                partial(beats, ours=Of("gdlr", setting), rivals=[Of("dlr", setting)]),
            )
            for experiment, data, size, setting in (
                *(("energy", _RANDOM_SPLITS, size, f"k{size}") for size in (7, 5, 8)),
                ("gdlr_synthetic", _SYNTHETIC, 5, "paper"),
            )
        ],
        [
            Variant(
                "energy_published",
                _PAPERS_SPLIT | _size(7),
                partial(beats, ours=Of("gdlr"), rivals=[Of("dlr", "k7")]),
            )
        ],
    ),
    Claim(
        "gdlr_smooth_codes",
        "GDLR's codes are smooth on the graph: smoother than DLR's",
        *(
            [
                Variant(
                    experiment,
                    data,
                    partial(
                        comparisons.smoother,
                        ours=Of("gdlr", "smoothness"),
                        without_graph=Of("gdlr_no_graph", "smoothness"),
                    ),
                )
            ]
            for experiment, data in (
                ("energy", _RANDOM_SPLITS),
                ("energy_published", _PAPERS_SPLIT),
            )
        ),
    ),
    _best_size("gdlr_best_size", "gdlr", 7),
    _best_size("gdlr_dlr_best_size", "dlr", 5),
]
