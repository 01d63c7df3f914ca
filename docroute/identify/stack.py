"""A stack of letters in one file, as sections that each begin with another letterhead."""

from dataclasses import dataclass, field, replace

from docroute.identify.decision import Findings, decide
from docroute.identify.patterns import evaluate_patterns
from docroute.identify.wording import Wording
from docroute.results import Part, Result
from docroute.settings import Settings

STRANGER = "?"  # as a head; no sender can have this name


@dataclass(frozen=True)
class Section:
    """The pages from `first` on. `head` is whose letterhead it has, if it has any."""

    first: int = 1
    head: str | None = None
    findings: Findings = field(default_factory=Findings)
    wording: Wording = field(default_factory=Wording)

    def verdict(self, about: Result, settings: Settings) -> Result:
        """Its pages count from 1."""
        before = self.first - 1
        findings = Findings(
            [replace(each, page=each.page - before) for each in self.findings.candidates],
            [page - before for page in self.findings.strange_pages],
        )
        result = replace(
            decide(findings, settings),
            path=about.path,
            sha256=about.sha256,
            page_count=about.page_count,
            boxes_from=about.boxes_from,
        )
        return evaluate_patterns(result, self.wording, settings)


Stack = tuple[Section, ...]


def turned_to(stack: Stack, page: int, head: str | None) -> Stack:
    """The stack in which this page belongs to the last section."""
    last = stack[-1]
    if head and last.head and head != last.head:
        return (*stack, Section(page, head))
    return (*stack[:-1], replace(last, head=last.head or head))


def verdict_on(stack: Stack, about: Result, settings: Settings) -> Result:
    if len(stack) == 1:
        return stack[0].verdict(about, settings)
    ends = [section.first - 1 for section in stack[1:]] + [about.page_count or 0]
    parts = []
    for section, last in zip(stack, ends, strict=True):
        alone = replace(about, path=None, sha256=None, page_count=last - section.first + 1)
        parts.append(Part(section.first, last, section.verdict(alone, settings)))
    whole = Section(findings=sum((section.findings for section in stack), Findings()))
    return replace(whole.verdict(about, settings), parts=tuple(parts))
