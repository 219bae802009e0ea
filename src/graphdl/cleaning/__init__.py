"""Cleaning a record of sensor readings: faults, gaps, noise, and a page that shows them."""
