"""The values in Tables I and II of the GDLR paper, as they are printed, best method first."""

TABLE_I = {
    "gdlr": {"mse": "520.16", "mae": "16.87"},
    "kr": {"mse": "560", "mae": "17.5"},
    "lr": {"mse": "674.38", "mae": "19.15"},
    "dlr": {"mse": "678.41", "mae": "19.20"},
}
TABLE_II = {
    "gdlr": {"mse": "0.0046", "mae": "0.051"},
    "kr": {"mse": "0.0048", "mae": "0.0529"},
    "lr": {"mse": "0.0057", "mae": "0.0607"},
    "dlr": {"mse": "0.0058", "mae": "0.054"},
}
