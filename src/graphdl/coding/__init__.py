"""Sparse coding. Arrays only."""
