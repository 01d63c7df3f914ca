"""What can become of a document."""

from enum import StrEnum


class Outcome(StrEnum):
    """Every outcome but `filed` and `sending` is also the name of a folder for review."""

    FILED = "filed"
    SENDING = "sending"  # It becomes `filed` when its destinations have stored it.
    UNKNOWN = "unknown"
    UNCERTAIN = "uncertain"
    NO_RULE = "no-rule"
    DUPLICATE = "duplicate"
    FAILED = "failed"
    UNDONE = "undone"
    SPLIT = "split"
    SET_ASIDE = "set-aside"


ROUTED = (Outcome.FILED, Outcome.SENDING)
RETRIED = (Outcome.UNKNOWN, Outcome.UNCERTAIN, Outcome.NO_RULE)  # a new logo or rule may help
WAITING = (*RETRIED, Outcome.DUPLICATE, Outcome.FAILED, Outcome.UNDONE)  # for a person
PARTS = "parts"  # where the parts of a stack are until they are routed
RESTORED = "restored"  # where `restore` puts documents that may have been filed since the backup
REVIEW_FOLDERS = (*(outcome for outcome in Outcome if outcome not in ROUTED), PARTS, RESTORED)
