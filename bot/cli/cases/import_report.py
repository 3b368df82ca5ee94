"""What `cases import` says that it did."""

from typing import TYPE_CHECKING, Any

from bot.cli.common import plain, tell

if TYPE_CHECKING:
    from memory.cases.importing.report import ImportReport, Remarks

_COLUMNS_NAMED = 40


def explain(report: "ImportReport") -> None:
    renamed = [f"{heading} as {field}" for heading, field in report.renamed_columns.items()]
    for what, columns in (
        ("Read", renamed),
        ("Added to the body (--skip COLUMN leaves one out):", list(report.body_columns)),
        ("Left out (--column FIELD=COLUMN takes one in):", list(report.left_out_columns)),
    ):
        if columns:
            more = len(columns) - _COLUMNS_NAMED
            rest = f" and {more} more" if more > 0 else ""
            tell(plain(f"{what} {', '.join(columns[:_COLUMNS_NAMED])}{rest}"))
    for what, remarks in (
        ("Skipped ", report.skipped),
        ("", report.notes),
        ("", report.kept),
        ("Rejected ", report.rejected),
    ):
        for place, reason in remarks:
            tell(plain(f"{what}{place}: {reason}"))


def summary(report: "ImportReport") -> str:
    counts = {**report.counts(), "rejected": len(report.rejected)}
    told = ", ".join(f"{count} {what}" for what, count in counts.items())
    if report.skipped:
        told += f", {len(report.skipped)} skipped"
    return f"{told}; {len(report.kept)} not overwritten" if report.kept else told


def report_json(report: "ImportReport") -> dict[str, Any]:
    def listed(remarks: "Remarks") -> list[dict[str, Any]]:
        return [{**vars(place), "reason": reason} for place, reason in remarks]

    extras = {
        "skipped": listed(report.skipped),
        "kept": listed(report.kept),
        "notes": listed(report.notes),
        "renamed_columns": report.renamed_columns,
        "body_columns": list(report.body_columns),
        "left_out_columns": list(report.left_out_columns),
    }
    filled = {name: value for name, value in extras.items() if value}
    return {**report.counts(), "rejected": listed(report.rejected), **filled}
