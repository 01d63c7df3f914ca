"""`docroute rules`."""

import logging

import typer

from docroute.cli.options import Config, rule_file
from docroute.names import printable
lazy from docroute.batch.pool import Pool
lazy from docroute.routing.rules.doubts import doubts, missing_folders, unset_variables
lazy from docroute.routing.sender_history import find_missing_senders

log = logging.getLogger("docroute")
app = typer.Typer(
    no_args_is_help=True, help="Look after the rule file.\n\nExample: docroute rules check"
)


@app.command()
def check(config: Config = None) -> None:
    """Find mistakes, rules that can never match, and senders with no rule.

    The exit status is 2 for a mistake that stops docroute, and 1 for anything else that is found.

    Example: docroute rules check
    """
    with Pool(1) as pool:  # The worker starts up while the rule file is read.
        file = rule_file(config)
        rules = file.rules
        loaded = pool.load(rules.logos, rules.settings, rules.limits.values)
    missing_senders = find_missing_senders(file, loaded.senders, save=False)
    found = [*missing_senders.problems, *doubts(file, loaded.senders), *missing_folders(file)]
    for line in found:
        print(printable(line))
    for line in unset_variables(file):
        log.warning("%s", line)
    if found or loaded.problems:
        raise typer.Exit(1)
    counts = f"rules: {len(rules.rule)}, senders: {len(loaded.senders)}"
    print(printable(f"{file.path} is in order ({counts})"))
