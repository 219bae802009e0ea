"""The config, the list of methods, and the artifacts that an experiment asks for."""
