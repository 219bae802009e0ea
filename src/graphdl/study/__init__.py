"""The config, the plan of a run, and the stages that join solvers to data."""
