"""The papers' protocols on one GEDI folder."""

from functools import cached_property

import numpy as np

from docroute.arrays import Ink
from docroute.errors import LabelError
from docroute.evaluation.collection import Collection, artwork_of
from docroute.evaluation.detection import detection
from docroute.evaluation.hashing import hashing
from docroute.evaluation.portfolio import Portfolio
from docroute.evaluation.retrieval import retrieval
from docroute.evaluation.tables import Table
from docroute.model import Model

FEWEST_REPEATED = 3  # senders with a design that is listed at least this often


class Protocols:
    """Each method is one protocol."""

    def __init__(self, collection: Collection, model: Model, artwork: Portfolio, jobs: int) -> None:
        self._collection, self._model, self._artwork, self._jobs = collection, model, artwork, jobs
        self._designs = np.array([each.design for each in collection.instances])

    def hashing(self) -> Table:
        return hashing(self._logos, self._designs, self._jobs)

    def matching(self) -> Table:
        by_sender = self._collection.folds()
        folds = np.array([by_sender[each.sender] for each in self._collection.instances])
        return retrieval(self._logos, self._designs, folds, self._model, self._jobs)

    def detection(self) -> Table:
        return detection(self._collection, self._artwork, self._jobs)

    @cached_property
    def _logos(self) -> list[Ink]:
        instances, designs = self._collection.instances, self._designs
        senders = {i.sender for i in instances if (designs == i.design).sum() >= FEWEST_REPEATED}
        if len(senders) < FEWEST_REPEATED:
            raise LabelError(
                f"hashing and matching need {FEWEST_REPEATED} senders that each have a mark listed "
                f"{FEWEST_REPEATED} times, and the class list has {len(senders)}"
            )
        return [artwork_of(instance) for instance in instances]
