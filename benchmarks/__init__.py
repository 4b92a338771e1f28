"""Scripts that measure Whiteout. The peers that they run have their telemetry turned off too."""

from workers import telemetry as telemetry
