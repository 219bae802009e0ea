"""Models that denoise signals and fill their gaps."""
