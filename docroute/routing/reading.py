"""What workers need in order to say who sent a document, when nothing is to be routed."""

from dataclasses import replace
from pathlib import Path

from docroute.settings import RULE_FILE_NAME, Limits, Settings
lazy from docroute.routing.rules.file import read_rule_file


def reading_by(logos: Path | None, config: Path | None) -> tuple[Path, Settings, Limits]:
    """`logos` alone stands without a rule file; otherwise the rule file supplies all three.

    Only routing cuts stacks, and only routing leaves patterns out of `Result.text_found`.
    """
    if logos and not config:
        return logos, Settings(), Limits()

    rules = read_rule_file(config or Path(RULE_FILE_NAME)).rules
    settings = replace(rules.settings, split=False, reports_all_patterns=True)
    return logos or rules.logos, settings, rules.limits.values
