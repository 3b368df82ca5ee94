"""Typed tools, and the gateway that every call passes."""
