"""A small shop of real processes, and its faults."""
