"""The models' profiles. A new one is a file here and a line in `names`."""

from workers.engines.profiles.base import Profile, Strategy
from workers.engines.profiles.doctags import fit_granite
from workers.engines.profiles.names import PROFILES, is_vision_model, profile_for
from workers.engines.profiles.qwen import fit_qwen

__all__ = [
    "PROFILES",
    "Profile",
    "Strategy",
    "fit_granite",
    "fit_qwen",
    "is_vision_model",
    "profile_for",
]
