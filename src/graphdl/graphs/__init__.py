"""Weights, Laplacians, partition trees and tree bases. Arrays only."""
