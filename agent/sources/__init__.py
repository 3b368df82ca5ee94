"""A module per outside system."""
