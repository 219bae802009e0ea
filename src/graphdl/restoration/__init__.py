"""Denoising signals and filling their gaps."""
