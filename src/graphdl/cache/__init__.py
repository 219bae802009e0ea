"""Cached files that are named by what made them, and the step that publishes them."""
