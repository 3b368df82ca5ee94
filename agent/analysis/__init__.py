"""Pure functions from telemetry to ranked suspects."""
