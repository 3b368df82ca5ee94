"""Chat platforms. They decode, render and send, and decide nothing."""
