"""What a report shows of a run. Its size does not grow with the number of documents."""

from bisect import insort
from collections import Counter, defaultdict

from docroute.results import Result, Status

MOST_A_SENDER = 12
MOST_LISTED = {Status.UNCERTAIN: 300, Status.UNKNOWN: 300, Status.ERROR: 2_000}


class Tally:
    """`weakest` has each sender's least sure documents, which are the ones worth checking."""

    def __init__(self) -> None:
        self.statuses: Counter[Status] = Counter()
        self.reasons: Counter[tuple[Status, str]] = Counter()
        self.senders: Counter[str] = Counter()
        self.weakest: defaultdict[str, list[Result]] = defaultdict(list)
        self.listed: dict[Status, list[Result]] = {status: [] for status in MOST_LISTED}

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        if result.sender:
            self.senders[result.sender] += 1
            weakest = self.weakest[result.sender]
            insort(weakest, result, key=lambda each: -each.candidates[0].distance)
            del weakest[MOST_A_SENDER:]
        else:
            self.reasons[result.status, result.reason or ""] += 1
            if len(self.listed[result.status]) < MOST_LISTED[result.status]:
                self.listed[result.status].append(result)
