"""Reading a rule file."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from docroute.errors import RuleFileError
from docroute.names import is_inside, shortened
from docroute.routing.rules.locations import located
from docroute.routing.rules.mistakes import explained, mistakes_in
from docroute.routing.rules.schema import Inbox, Rules
from docroute.routing.stamp import Stamp
from docroute.settings import RULE_FILE_NAME


@dataclass(frozen=True)
class RuleFile:
    """Valid rules, and the file that they came from."""

    path: Path
    rules: Rules
    stamp: Stamp | None
    """Of the file, from just before it was read."""

    @cached_property
    def home(self) -> Path:
        """The folder that its paths start from."""
        return located(".", self.path.parent)

    def folder(self, written: str | Path) -> Path:
        """Where a path written in the file points, without accessing any share."""
        return located(written, self.home, may_access_shares=False)

    def shown(self, path: Path) -> str:
        """A path as the rule file would have it."""
        return shortened(path, self.home)

    def review(self, inbox: Inbox | None) -> Path:
        """A document that came through no inbox is reviewed with those of the first."""
        inbox = inbox or next(iter(self.rules.inbox), None)
        return inbox.review if inbox else self.folder("review")

    def list_review_directories(self) -> set[Path]:
        """Return the review directories of all inboxes, or the default one if there is no inbox."""
        return {self.review(inbox) for inbox in [None, *self.rules.inbox]}

    def bar_on(self, folder: Path) -> str | None:
        """Where a folder lies, if a document there would be taken for a new scan or a logo."""
        barred = [(inbox.path, "an inbox") for inbox in self.rules.inbox]
        barred += [(self.rules.logos, "the logos folder"), (self.rules.state, "the state folder")]
        barred += [(self.rules.outbox, "the outbox")] if self.rules.destinations else []
        return next((f"inside {what}" for outer, what in barred if is_inside(folder, outer)), None)


def read_rule_file(path: Path) -> RuleFile:
    """Raises `RuleFileError` with every mistake found."""
    stamp = Stamp.at(path, follow=True)
    try:
        table = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        file = RuleFile(path, Rules.model_validate(table, context={"folder": path.parent}), stamp)
    except FileNotFoundError:
        advice = "go to its folder, name it with -c, or make one with `docroute init`"
        mistakes = [f"there is no such rule file; {advice}"]
    except IsADirectoryError:
        mistakes = [f"it is a folder; name the rule file, such as {path / RULE_FILE_NAME}"]
    except OSError as error:
        mistakes = [f"cannot read it: {error.strerror}"]
    except UnicodeDecodeError:
        mistakes = ["it is not UTF-8 text; save it again as UTF-8"]
    except tomllib.TOMLDecodeError as error:
        mistakes = [f"it is not valid TOML: {error}{_quoted_line(text, error)}"]
    except ValidationError as error:
        mistakes = [explained(details) for details in error.errors()]
    else:
        if not (mistakes := mistakes_in(file)):
            return file
    raise RuleFileError("\n".join(f"{path}: {mistake}" for mistake in mistakes))


def _quoted_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The quotation shows up what cannot be seen, such as a no-break space."""
    lines, number = text.split("\n"), re.search(r"at line (\d+)", str(error))
    return f": {lines[int(number[1]) - 1][:80]!r}" if number else ""
