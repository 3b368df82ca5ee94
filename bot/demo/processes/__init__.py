"""The shop's programs. They use the standard library alone, so that they start quickly."""
