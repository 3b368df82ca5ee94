"""The plan-execute-replan graph: its state, and a file a node."""
