"""The bot's own log: to standard error, and through the redactor, libraries' lines included."""

import asyncio
import json
import logging
import sys
import threading

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from config.operations import LoggingSettings
from memory.redaction import Redactor

_OWN_PACKAGES = ("bot", "agent", "memory", "config")


def start_logging(
    redactor: Redactor, settings: LoggingSettings | None = None, *, service: bool = False
) -> None:
    """Only a `service` logs at the level "info": a command's user is waiting for its answer."""
    settings = settings or LoggingSettings()
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    rendering = _as_json(redactor) if settings.format == "json" else _as_text(redactor)
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(_is_no_cancellation)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*shared, structlog.stdlib.add_logger_name],
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    if level == logging.INFO and not service:
        level = logging.WARNING
    # At "info" libraries log every request, and at "debug" what people wrote.
    for_libraries = logging.INFO if level == logging.DEBUG else max(level, logging.WARNING)
    logging.basicConfig(handlers=[handler], level=for_libraries, force=True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level)
    # Python would print these past the handler.
    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: _log_uncaught(error)
    threading.excepthook = lambda failure: _log_uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: _log_uncaught(failure.exc_value)
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """SQLAlchemy logs a traceback when Ctrl-C comes while it closes a connection."""
    error = record.exc_info[1] if isinstance(record.exc_info, tuple) else None
    return not isinstance(error, asyncio.CancelledError)


def _as_text(redactor: Redactor) -> list[Processor]:
    render = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    return [lambda logger, name, event: redactor.redact(render(logger, name, event))]


def _as_json(redactor: Redactor) -> list[Processor]:
    def render(logger: WrappedLogger, name: str, event: EventDict) -> str:
        # Value by value: escaping can hide a secret, and a placeholder could swallow a quote.
        plain = json.loads(json.dumps(event, default=repr, skipkeys=True))
        return json.dumps(redactor.redact_json(plain), ensure_ascii=False)

    return [structlog.processors.format_exc_info, render]


def _log_uncaught(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        logging.getLogger(__name__).critical("uncaught exception", exc_info=error)
