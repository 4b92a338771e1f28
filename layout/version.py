"""The version of Whiteout. A rerun reads a file again if its result is from another."""

__version__ = "0.2.0"
