"""The code that reads documents. Importing any of it turns its libraries' telemetry off before they load."""

from workers import telemetry as telemetry
