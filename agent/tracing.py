"""LangChain's tracing, which would send evidence and prompts wherever its variables point."""

import os

import langsmith

# With tracing off, LangChain fails every call while one of these is set.
_RETIRED_VARIABLES = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")


def switch_off_tracing() -> None:
    langsmith.configure(enabled=False)
    for name in _RETIRED_VARIABLES:
        os.environ.pop(name, None)
