"""The profile of granite-docling, the embedded model. Smaller retries, or no overview tile, make it loop more."""

from functools import partial

from layout.answers.dialects.doctags import DocTagsParser
from workers.engines.profiles.base import Profile
from workers.engines.profiles.sizes import fit_longest

GRANITE_MAX_SIDE = 2048  # pixels

fit_granite = partial(fit_longest, longest=GRANITE_MAX_SIDE)

DOCTAGS = Profile(
    "doctags",
    "Convert this page to docling.",
    "Convert table to OTSL.",
    ("strips", "lines"),
    fit_granite,
    lambda _: DocTagsParser(),
)
