"""The pictures of a report, cut out in workers."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from docroute.batch import tasks
from docroute.batch.pool import Pool, with_workers
from docroute.batch.tracking import tracked
from docroute.marks import Place
from docroute.settings import Limits, Settings

Crops = dict[tuple[str, Place], bytes]
"""JPEG files, by document and place. One that cannot be read any more is missing."""


def crops_of(wanted: Iterable[tuple[str, Place]], settings: Settings, limits: Limits) -> Crops:
    places: defaultdict[str, list[Place]] = defaultdict(list)
    for path, place in dict.fromkeys(wanted):
        places[path].append(place)
    if not places:
        return {}
    with Pool(with_workers(iter(places))[1]) as pool:
        answers = pool.run(partial(tasks.cropper, settings, places), limits, places)
        return {
            (path, place): crop
            for crops, path in zip(tracked(answers, len(places), "Cropping"), places, strict=True)
            if isinstance(crops, list)
            for place, crop in zip(places[path], crops, strict=True)
        }
