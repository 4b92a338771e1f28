"""Seeded business documents, printed by Chromium, whose tables are known exactly."""

from benchmarks.generator.documents import Document, generate
from benchmarks.generator.kinds import DOCUMENTS, KINDS, LAYOUTS

__all__ = ["DOCUMENTS", "KINDS", "LAYOUTS", "Document", "generate"]
