"""Typed settings, the example configuration and the app manifests."""
