"""The fields of a chat request that a server may refuse, and what one server has turned out to take."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from workers.engines.thinking import NO_THINKING

# A server takes what is not sent from the model's generation config, and penalties damage tables.
GREEDY = {"temperature": 0, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1.0}
SPECIAL_TOKENS = {"skip_special_tokens": False, "spaces_between_special_tokens": False}  # DocTags are special tokens
RUNNING_USAGE = "continuous_usage_stats"  # within stream_options
CAP_NAMES = ("max_tokens", "max_completion_tokens")  # the second is sent where the first is refused
VALUED = ("skip_special_tokens", "temperature")  # they change the answer, so they are given up last, in this order
MIN_CAP = 512  # tokens: a context with less room than this is too small to read with

_CONTEXT = re.compile(r"context.(?:length|size|window|limit)|max_model_len|(?:prompt|input)[^.]* too long", re.I)
_TOO_HIGH = re.compile(r"too (?:large|high|big)|at most|(?:less|greater) than|<=|exceed|\brange|between|maximum", re.I)
_THINKING = re.compile("think|reasoning|chat_template", re.I)
GRAMMAR = re.compile("schema|grammar|response_format|structured.output|guided", re.I)


@dataclass(frozen=True)
class ExtraBody:
    """The user's own fields, and the setting that holds them. Each replaces ours of that name, and None removes it."""

    fields: dict[str, Any] = field(default_factory=dict)
    setting: str = ""

    @property
    def sent(self) -> dict[str, Any]:
        return {name: value for name, value in self.fields.items() if value is not None}

    def named_in(self, refusal: str) -> list[str]:
        return sorted(_mentioned(self.sent, refusal))


NO_EXTRA_BODY = ExtraBody()


@dataclass
class FieldSupport:
    """The fields that one server has refused and accepted. Each set is replaced whole, so readers need no lock."""

    refused: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()
    always_thinks: bool = False

    def allow_thinking(self) -> None:
        self.always_thinks = True


@dataclass
class RequestFields:
    """One request's fields, which change with each refusal. The server's record changes only once it accepts them."""

    body: dict[str, Any]  # what is never left out
    optional: dict[str, Any]
    cap: int
    learnt: FieldSupport
    extra: ExtraBody  # never left out either
    _refused: set[str] = field(default_factory=set)  # by name
    _guessed: set[str] = field(default_factory=set)  # left out after a refusal that named nothing

    def __post_init__(self) -> None:
        self._refused |= self.learnt.refused
        unwanted = {*self.extra.fields, *(NO_THINKING if self.learnt.always_thinks else ())}
        self._offered = {*self.optional, "stream_options", RUNNING_USAGE} - unwanted

    @property
    def asks_no_thinking(self) -> bool:
        return not self._sent().isdisjoint(NO_THINKING)

    @property
    def cap_name(self) -> str | None:
        return next((name for name in CAP_NAMES if name not in self._refused), None)

    def json(self) -> dict[str, Any]:
        sent = self._sent()
        usage = {"include_usage": True} | ({RUNNING_USAGE: True} if RUNNING_USAGE in sent else {})
        optional = {name: value for name, value in (self.optional | {"stream_options": usage}).items() if name in sent}
        cap = {self.cap_name: self.cap} if self.cap_name else {}
        return optional | self.extra.sent | self.body | {"stream": True} | cap

    def is_overflow(self, refusal: str) -> bool:
        """Returns whether the request asks for too many tokens, as opposed to asking under the wrong name."""
        return bool(_CONTEXT.search(refusal) or (_mentioned(CAP_NAMES, refusal) and _TOO_HIGH.search(refusal)))

    def shrink(self) -> bool:
        """Lowers the cap on tokens. Returns False if it is already as low as is useful."""
        if self.cap <= MIN_CAP:
            return False
        self.cap = max(MIN_CAP, self.cap * 3 // 4)
        return True

    def drop(self, refusal: str) -> bool:
        """Leaves out what a refusal names, or else the fields that turn thinking off, or else all that can go.

        Servers seldom call those fields by our names. Returns False if another try would fare no better.
        """
        sent = self._sent()
        suspects = _named(sent | ({self.cap_name} if self.cap_name else set()), refusal)
        blames_schema = "response_format" in self.body and GRAMMAR.search(refusal)
        if not suspects and (not blames_schema or _THINKING.search(refusal)):
            suspects = sent.intersection(NO_THINKING) - self.learnt.accepted
        if suspects:
            self._refused |= suspects
            return True
        if self._guessed or blames_schema:
            return False
        self._guessed = sent - (self.learnt.accepted & set(VALUED))
        return bool(self._guessed)

    def remember(self) -> None:
        """Records that the server accepted the fields. Of those left out by guess, `VALUED` ones get another chance."""
        suspects = self._guessed - self.learnt.accepted
        blamed = suspects - set(VALUED) or set([name for name in VALUED if name in suspects][:1])
        self.learnt.refused |= self._refused | blamed
        self.learnt.accepted |= self._sent()

    def _sent(self) -> set[str]:
        sent = self._offered - self._refused - self._guessed
        return sent if "stream_options" in sent else sent - {RUNNING_USAGE}


def _named(sent: set[str], refusal: str) -> set[str]:
    """Returns the fields that a refusal is about. A name before a colon counts least: some servers echo the request."""
    named = _mentioned(sent, refusal) or _mentioned(sent, refusal, as_key=True)
    if RUNNING_USAGE in named:
        named.discard("stream_options")  # it is only the path
    if "top_p" in named:
        named.discard("temperature")  # some servers take either, but not both
    return named or {name for name in sent if "penalty" in name and re.search(r"\bpenalt", refusal, re.I)}


def _mentioned(names: Collection[str], text: str, as_key: bool = False) -> set[str]:
    """Returns the names that the text holds, in snake case, camel case or words."""
    after = "" if as_key else r"""(?!\\*["']:)"""
    return {name for name in names if re.search(rf"\b{re.escape(name).replace('_', '[_ ]?')}\b{after}", text, re.I)}
