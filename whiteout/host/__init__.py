"""The process behind `whiteout.parse`. It is the only part of this package that imports `workers`."""
