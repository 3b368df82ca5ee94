"""The approval path: the only way to change a monitored system."""
