"""A report's page: one HTML file that needs no other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template

from qgis.core import QgsProcessingException

from ..job import Job
from ..resources import RESOURCES


def write_page(job: Job, subject: str, findings: Sequence[str], sections: Iterable[str]) -> None:
    """The subject and findings are text; the sections are HTML."""
    page = Template((RESOURCES / "report.html").read_text("utf-8")).substitute(
        title=escape(job.tool.displayName()),
        layer=escape(subject),
        headline=escape(findings[0]),
        findings="".join(f"<p>{escape(line)}</p>" for line in findings[1:]),
        sections="\n".join(sections),
    )
    path = Path(job.tool.parameterAsFileOutput(job.parameters, "REPORT", job.context))
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise QgsProcessingException(f"REPORT could not be written: {error}") from error
    job.results["REPORT"] = str(path)


def section(title: str, note: str, *parts: str) -> str:
    return f'<h2>{title}</h2><p class="note">{note}</p>{"".join(parts)}'


def table(heads: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """Heads and cells are HTML."""
    head = "".join(f"<th>{text}</th>" for text in heads)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"
