from pathlib import Path
from typing import Unpack

from seamgate.api.options import PathText, ProjectOptions, shows_values, within
from seamgate.api.status import served_model
from seamgate.commands.narrowing import reading
from seamgate.commands.report.gathering import gather
from seamgate.commands.report.trends import Trend
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings
from seamgate.render.report.page import as_html
from seamgate.results import ChartedCheck, ChartedRun, ReportResult


def report(
    *,
    output: PathText | None = None,
    runs: int = 30,
    no_values: bool = False,
    **project: Unpack[ProjectOptions],
) -> ReportResult:
    """Write one offline HTML file: what is served, what is held, and the checks' history."""
    within("--runs", runs, 1, 200)
    settings = Settings.resolve(**project)
    with reading(settings) as ledger:
        found = gather(ledger, runs)
    file = Path(output or settings.target_path / "seamgate_report.html")
    page = as_html(found, values=shows_values(no_values), target=settings.target)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise ConfigError(
            f"The report was not written to {file}: {error.strerror}. Pass another --output."
        ) from None
    models, checks = map(served_model, found.status.models), map(_charted, found.trends)
    return ReportResult(found.status.target, tuple(models), str(file.resolve()), tuple(checks))


def _charted(trend: Trend) -> ChartedCheck:
    last, runs = trend.last, (ChartedRun(r.measured_at, r.status, r.totals) for r in trend.runs)
    return ChartedCheck(
        last.check_identity, last.check_type, last.model, tuple(runs), tuple(trend.marks)
    )
