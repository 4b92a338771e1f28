"""Fits the networks in layout/structure/tables/models, on generated pages and on labelled real ones."""
