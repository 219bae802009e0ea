"""The parts of `SpaceTime`. docs/filling.md tells how they work together."""
