"""Labels, sentences and made-up names in one language, from vocabulary.toml."""

import re
import tomllib
from pathlib import Path

from benchmarks.generator.chance import Chance

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LANGUAGES: list[str] = _DATA.pop("languages")
ENTRIES: dict[str, str | list[str]] = {key: entry for group in _DATA.values() for key, entry in group.items()}


class Vocabulary:
    def __init__(self, chance: Chance, language: str) -> None:
        self._chance, self._language = chance, LANGUAGES.index(language)
        self._labels: dict[str, str] = {}

    def __getitem__(self, key: str) -> str:
        """One alternative, the same throughout the document."""
        if key not in self._labels:
            self._labels[key] = self.any(key)
        return self._labels[key]

    def any(self, key: str) -> str:
        """One alternative, drawn afresh."""
        return self._filled(self._chance.choice(self._alternatives(key)))

    def all(self, key: str) -> list[str]:
        return [self._filled(text) for text in self._alternatives(key)]

    def sentences(self, key: str, count: int) -> str:
        """Alternatives in a random order, none repeated until all have been used."""
        texts: list[str] = []
        while len(texts) < count:
            batch = self.all(key)
            texts += self._chance.sample(batch, len(batch))
        return " ".join(texts[:count]).replace("..", ".")

    def name(self) -> str:
        return self.any("start") + self.any("end")

    def company(self) -> str:
        return self.any("company")

    def person(self) -> str:
        return f"{self.any('first')} {self.name()}"

    def _alternatives(self, key: str) -> list[str]:
        entry = ENTRIES[key]
        return (entry if isinstance(entry, str) else entry[self._language]).split("|")

    def _filled(self, text: str) -> str:
        makers = {"name": self.name, "town": self.name, "person": self.person, "company": self.company}
        text = re.sub("#", lambda _: str(self._chance.randrange(10)), text)
        return re.sub(r"\{(\w+)\}", lambda slot: makers[slot[1]](), text)
