"""Write the report, and say where it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seamgate.commands.report.gathering import Report
from seamgate.errors import ConfigError
from seamgate.render import status
from seamgate.render.report.page import as_html
from seamgate.render.terminal import Screen
from seamgate.render.words import timestamp


@dataclass(frozen=True)
class Written:
    report: Report
    file: Path


def write(report: Report, file: Path, *, values: bool) -> Written:
    page = as_html(report, values=values)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise ConfigError(
            f"The report was not written to {file}: {error.strerror}. Pass another --output."
        ) from None
    return Written(report, file.resolve())


def as_data(written: Written) -> dict[str, Any]:
    checks = [
        {
            "name": trend.last.check_identity,
            "type": trend.last.check_type,
            "model": trend.last.model,
            "runs": [
                {"measured_at": timestamp(r.measured_at), "status": r.status, "totals": r.totals}
                for r in trend.runs
            ],
            "changes": [{"run": mark.run, "summary": mark.text} for mark in trend.marks],
        }
        for trend in written.report.trends
    ]
    return {"file": str(written.file), **status.as_data(written.report.status), "checks": checks}


def show(screen: Screen, written: Written) -> None:
    screen.verbatim(f"Wrote {written.file}")
