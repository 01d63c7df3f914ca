"""`docroute route`."""

from dataclasses import replace
from typing import Annotated

import typer

from docroute.cli.archives import Reports, Resume, Scheduler, write_pages
from docroute.cli.options import Config, Form, Jobs, Paths, rule_file
from docroute.cli.printing import Format
from docroute.cli.reports import print_reports
from docroute.reporting.tally import Tally
lazy from docroute.batch.campaign import Means
lazy from docroute.routing.archive import Archive
lazy from docroute.routing.report import Report


def route(
    paths: Paths,
    config: Config = None,
    apply: Annotated[bool, typer.Option("--apply", help="Carry the plan out.")] = False,
    move: Annotated[
        bool, typer.Option("--move", help="Move the files of an archive instead of copying them.")
    ] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="File duplicates, and repeat deliveries that were undone."),
    ] = False,
    form: Form = Format.TABLE,
    resume: Resume = None,
    reports: Reports = None,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
) -> None:
    """File copies of an archive by the rules, or retry what is in review.

    Without --apply it only shows the plan. Files in an inbox or a review folder always move.
    The exit status is 1 if a document could not be opened or delivered.

    Example: docroute route review/ --apply
    """
    file, reports, tally = rule_file(config), reports or [], Tally()
    archive = Archive(file, paths, Means(jobs, resume, scheduler), reports, move=move, force=force)

    def tallied(report: Report) -> Report:
        if report.result:
            now = report.targets[0] if apply and report.targets else report.source
            tally.add(replace(report.result, path=str(now)))
        return report

    done = map(tallied, archive.apply() if apply else archive.plan())
    advice = None if apply else "Add --apply to carry this out."
    is_well = print_reports(done, form, file, advice, reports)
    write_pages(reports, tally, (file.rules.logos, file.rules.settings, file.rules.limits.values))
    if not (is_well and archive.is_all_sent):
        raise typer.Exit(1)
