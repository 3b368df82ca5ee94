"""Alerts and changes that arrive by themselves: webhooks, grouping, and the threads they open."""
