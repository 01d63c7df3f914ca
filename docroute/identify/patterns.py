"""Searches a document's text for regular expressions, with a timeout for those of rules."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from docroute.identify.wording import Wording
from docroute.results import Result
from docroute.settings import PATTERN_TIMEOUT_SECONDS, Settings, compile_pattern

SHORT_TIMEOUT_SECONDS = 0.05
TIMEOUT_SECONDS_PER_CHARACTER = 0.002

_defers_slow_patterns = ContextVar("defers_slow_patterns", default=False)


class SlowPatternError(Exception):
    """A search in `defer_slow_patterns` exceeded `SHORT_TIMEOUT_SECONDS`, and must be repeated."""


@contextmanager
def defer_slow_patterns() -> Iterator[None]:
    """Make a search raise `SlowPatternError` instead of using its full timeout."""
    token = _defers_slow_patterns.set(True)
    try:
        yield
    finally:
        _defers_slow_patterns.reset(token)


def evaluate_patterns(result: Result, wording: Wording, settings: Settings) -> Result:
    """Return `result` with `text_found` and `timed_out_rules` filled in."""
    if not (settings.patterns and (selector := settings.pattern_selector)):
        found = {pattern: _search_pages(pattern, wording) for pattern in sorted(settings.patterns)}
        return replace(result, text_found=found)
    search = _TimedSearch(wording)
    with _handle_timer_signal():
        selector.evaluate_reached(result, search.evaluate_pattern)
        for pattern in settings.patterns if settings.reports_all_patterns else ():
            search.evaluate_pattern(pattern)
    numbers = selector.find_rule_numbers(search.timed_out) if search.timed_out else ()
    return replace(result, text_found=dict(sorted(search.found.items())), timed_out_rules=numbers)


def _search_pages(pattern: str, wording: Wording) -> bool | None:
    """Return True if `pattern` is found, False if it is absent, and None if text is missing."""
    if any(compile_pattern(pattern).search(text) for text in wording.page_texts):
        return True
    return False if wording.page_texts and not wording.has_gaps else None


class _TimedSearch:
    """The searches of one document. A pattern that times out has the value None in `found`."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        extra_seconds = TIMEOUT_SECONDS_PER_CHARACTER * sum(map(len, wording.page_texts))
        self._timeout_seconds = min(SHORT_TIMEOUT_SECONDS + extra_seconds, PATTERN_TIMEOUT_SECONDS)
        self.found: dict[str, bool | None] = {}
        self.timed_out: set[str] = set()

    def evaluate_pattern(self, pattern: str) -> bool | None:
        if pattern not in self.found:
            self.found[pattern] = (
                self._search_pattern(pattern) if self._wording.page_texts else None
            )
        return self.found[pattern]

    def _search_pattern(self, pattern: str) -> bool | None:
        is_short = _defers_slow_patterns.get() or bool(self.timed_out)
        compile_pattern(pattern)  # Compilation does not count towards the timeout.
        try:
            _set_cpu_timer(SHORT_TIMEOUT_SECONDS if is_short else self._timeout_seconds)
            try:
                return _search_pages(pattern, self._wording)
            finally:
                _set_cpu_timer(0)
        except TimeoutError as error:
            if _defers_slow_patterns.get():
                raise SlowPatternError from error
            self.timed_out.add(pattern)
            return None


# Only a signal can interrupt `re`. Windows has no timer signals, so `limits.page_seconds` applies.
def _set_cpu_timer(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


@contextmanager
def _handle_timer_signal() -> Iterator[None]:
    """Make the CPU timer raise `TimeoutError`. This must run in the main thread."""
    if sys.platform == "win32":
        yield
        return
    previous_handler = signal.signal(signal.SIGVTALRM, _raise_timeout)
    try:
        yield
    finally:
        signal.signal(signal.SIGVTALRM, previous_handler)


def _raise_timeout(*_: object) -> None:
    raise TimeoutError
