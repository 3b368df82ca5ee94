"""From log lines to a digest: times, entries, patterns and trends. No input or output."""
