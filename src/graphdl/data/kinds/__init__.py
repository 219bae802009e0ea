"""The kinds of data that a config can name: a module for each, with a class called `Data`.

The config is checked against these classes, so they import their heavy work only in `make`.
"""
