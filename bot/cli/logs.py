"""`watchmate logs FILE`: what the agent sees of a whole log file."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import ConfigOption, JsonFlag, prepare, print_json
from config.errors import InputError

if TYPE_CHECKING:
    from agent.analysis.digests import LogDigest

_JSON_PATTERNS = 200
_LIMITS = {
    "line_length": "Some lines were too long, and only their start was read.",
    "patterns": "There were too many kinds of line to list; the totals still count them all.",
}
_UNREAD = {
    "levels": "The levels could not be read, so errors were judged by their words.",
    "times": "The times could not be read.",
    "format": "A pattern in log_formats was too slow, and was given up.",
}


def logs(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A log file, which may be gzipped.")],
    log_format: Annotated[
        str | None,
        typer.Option(
            help="The log_format from nginx.conf, in single quotes, if it is a custom one."
        ),
    ] = None,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Show what the agent sees of a whole log file."""
    from agent.analysis.logs.tally import MAX_PATTERNS
    from agent.sources.files.log_files import digest_whole_file
    from agent.sources.protocols import SourceError
    from memory.db.installation import redactor_for

    settings = prepare(context, config)
    limit = _JSON_PATTERNS if json_output else MAX_PATTERNS
    try:
        digest = digest_whole_file(
            file, redactor_for(settings), settings.log_zone, limit, log_format
        )
    except SourceError as error:
        raise InputError(str(error)) from None
    if json_output:
        print_json(_as_json(digest))
    else:
        print("\n".join(_as_text(digest)))


def _as_json(digest: "LogDigest") -> dict[str, Any]:
    result = digest.model_dump(
        # These say something only of a window that ends now.
        exclude={
            "ahead": True,
            "as_yesterday": True,
            "surge": {"is_dated"},
            "slowdown": True,
            "patterns": {"__all__": {"is_varied", "pause"}},
        }
    )
    for part in (result, *result["patterns"]):
        part["first"], part["last"] = _iso(part["first"]), _iso(part["last"])
    if digest.surge:
        result["surge"]["onset"] = _iso(digest.surge.onset)
    return result


def _as_text(digest: "LogDigest") -> list[str]:
    from bot.chat.terminal.render import printable

    lines = [f"Lines: {digest.lines:,}   Entries: {digest.entries:,}   Errors: {digest.errors:,}"]
    if digest.first is not None:
        lines.append(f"From {_iso(digest.first)} to {_iso(digest.last)}")
    lines += [_UNREAD[what] for what in digest.unread]
    if digest.unread:
        lines.append("Describe the format under log_formats; see docs/reference/log-formats.md.")
    if digest.statuses:
        counts = (f"{status} × {count:,}" for status, count in digest.statuses.items())
        lines.append(f"Statuses: {', '.join(counts)}")
    if took := digest.latency:
        lines.append(f"Latency: p50 {took.p50:g} s, p95 {took.p95:g} s, longest {took.longest:g} s")
    if surge := digest.surge:
        lines.append(
            f"Errors surged at {_iso(surge.onset)}, from {surge.baseline_share:.1%} "
            f"of entries to {surge.share:.1%}, and are still high at the end."
        )
    lines += [_LIMITS[limit] for limit in digest.limits_hit]
    if digest.patterns:
        lines += ["", f"{'Count':>9}  {'Level':8}  {'Trend':8}  Pattern"]
    for pattern in digest.patterns:
        # A log's control characters must not drive the terminal.
        template = printable(pattern.template)
        lines.append(f"{pattern.count:>9,}  {pattern.level:8}  {pattern.trend or '':8}  {template}")
    if unlisted := digest.entries - sum(pattern.count for pattern in digest.patterns):
        lines.append(f"{unlisted:>9,}  in other patterns")
    return lines


def _iso(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
