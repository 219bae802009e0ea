"""Reading files, downloads and synthetic data."""
