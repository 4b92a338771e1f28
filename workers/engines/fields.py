"""The fields of a chat request that a server may refuse, and what one server has turned out to take."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

# A server takes what is not sent from the model's generation config, and penalties damage tables.
GREEDY = {"temperature": 0, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1.0}
SPECIAL_TOKENS = {"skip_special_tokens": False, "spaces_between_special_tokens": False}  # DocTags are special tokens
RUNNING_USAGE = "continuous_usage_stats"  # within stream_options
CAP_NAMES = ("max_tokens", "max_completion_tokens")  # the second is sent where the first is refused
VALUED = ("skip_special_tokens", "temperature")  # they change the answer, so they are given up last, in this order
LEAST_CAP = 512  # tokens: a context with less room than this is too small to read with

_CONTEXT = re.compile(r"context.(?:length|size|window|limit)|max_model_len|(?:prompt|input)[^.]* too long", re.I)
_TOO_HIGH = re.compile(r"too (?:large|high|big)|at most|(?:less|greater) than|<=|exceed|\brange|between|maximum", re.I)
GRAMMAR = re.compile("schema|grammar|response_format|structured.output|guided", re.I)


@dataclass
class Learnt:
    """Of one server. Each set is replaced whole, so that threads may read it without a lock."""

    refused: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()


@dataclass
class Fields:
    """Those of one request, which change with each refusal. The server's record changes only once it accepts them."""

    body: dict[str, Any]  # what is never left out
    optional: dict[str, Any]
    cap: int
    learnt: Learnt
    _refused: set[str] = field(default_factory=set)  # by name
    _guessed: set[str] = field(default_factory=set)  # left out after a refusal that named nothing

    def __post_init__(self) -> None:
        self._refused |= self.learnt.refused

    @property
    def cap_name(self) -> str | None:
        return next((name for name in CAP_NAMES if name not in self._refused), None)

    def json(self) -> dict[str, Any]:
        sent = self._sent()
        usage = {"include_usage": True} | ({RUNNING_USAGE: True} if RUNNING_USAGE in sent else {})
        optional = {name: value for name, value in (self.optional | {"stream_options": usage}).items() if name in sent}
        return self.body | optional | {"stream": True} | ({self.cap_name: self.cap} if self.cap_name else {})

    def is_overflow(self, refusal: str) -> bool:
        """Whether the request asks for too many tokens, as opposed to asking under the wrong name."""
        return bool(_CONTEXT.search(refusal) or (_mentioned(CAP_NAMES, refusal) and _TOO_HIGH.search(refusal)))

    def shrink(self) -> bool:
        """Ask for fewer tokens. False if there is no fewer worth asking for."""
        if self.cap <= LEAST_CAP:
            return False
        self.cap = max(LEAST_CAP, self.cap * 3 // 4)
        return True

    def drop(self, refusal: str) -> bool:
        """Leave out what a refusal names, or else all that can go. False if another try would fare no better."""
        sent = self._sent()
        if named := _named(sent | ({self.cap_name} if self.cap_name else set()), refusal):
            self._refused |= named
            return True
        if self._guessed or ("response_format" in self.body and GRAMMAR.search(refusal)):
            return False
        self._guessed = sent - (self.learnt.accepted & set(VALUED))
        return bool(self._guessed)

    def remember(self) -> None:
        """The server has accepted them. Of fields left out by guess, the valued ones get another chance."""
        suspects = self._guessed - self.learnt.accepted
        blamed = suspects - set(VALUED) or set([name for name in VALUED if name in suspects][:1])
        self.learnt.refused |= self._refused | blamed
        self.learnt.accepted |= self._sent()

    def _sent(self) -> set[str]:
        sent = {*self.optional, "stream_options", RUNNING_USAGE} - self._refused - self._guessed
        return sent if "stream_options" in sent else sent - {RUNNING_USAGE}


def _named(sent: set[str], refusal: str) -> set[str]:
    """The fields that a refusal is about. A name before a colon counts least, since some servers echo the request."""
    named = _mentioned(sent, refusal) or _mentioned(sent, refusal, as_key=True)
    if RUNNING_USAGE in named:
        named.discard("stream_options")  # it is only the path
    if "top_p" in named:
        named.discard("temperature")  # some servers take either, but not both
    return named or {name for name in sent if "penalty" in name and re.search(r"\bpenalt", refusal, re.I)}


def _mentioned(names: Collection[str], text: str, as_key: bool = False) -> set[str]:
    """In snake case, camel case or words."""
    after = "" if as_key else r"""(?!\\*["']:)"""
    return {name for name in names if re.search(rf"\b{name.replace('_', '[_ ]?')}\b{after}", text, re.I)}
