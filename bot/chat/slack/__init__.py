"""Slack, through Socket Mode."""
