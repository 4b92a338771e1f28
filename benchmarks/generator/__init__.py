"""Seeded business documents, printed by Chromium, whose tables are known exactly."""

from benchmarks.generator.documents import Document, generate
from benchmarks.generator.kinds import KINDS

__all__ = ["KINDS", "Document", "generate"]
