"""Weights, Laplacians and orthonormal bases of graphs."""
