"""Feishu and Lark. Only api, connection and webhook import the SDK, which takes seconds."""
