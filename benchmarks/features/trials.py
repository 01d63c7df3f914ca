"""One function for each interface. They run in the folder of inputs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from functools import cache, partial
from pathlib import Path

import psutil

from benchmarks import desk
from benchmarks.features import timing
from benchmarks.features.decode import decode
from benchmarks.features.inputs import DOCUMENTS, FOLDERS, LEDGERS, REFERENCES
from benchmarks.features.timing import Cost, best, once, row
from paperless import Admin, StandIn, listening

LOGO = "logos/kestrel-freight/logo.png"
ONE_CORE = "--logos", "logos", "--jobs", 1

decoding, starting = cache(timing.decoding), cache(timing.starting)


def commands() -> None:
    row("`--help`", "", best("docroute", "--help"), starting())
    with tempfile.TemporaryDirectory() as empty:
        caches = {"XDG_CACHE_HOME": empty, "NUMBA_CACHE_DIR": empty}
        first = once("docroute", "classify", "page.pdf", *ONE_CORE, **caches)
    row("`classify`, first run", "one page", first, decoding("page.pdf"))
    row("`init`", "", once("docroute", "init", _new()), starting())
    row("`demo`", "20 files", once("docroute", "demo", _new()), decoding("few"))
    for given, path in (DOCUMENTS | FOLDERS).items():
        row("`classify`", given, best("docroute", "classify", path, *ONE_CORE), decoding(path))
    for given in ("one page", "600 dpi colour TIFF", "PDF of 100 pages"):
        path = DOCUMENTS[given]
        row("`detect`", given, best("docroute", "detect", path), decoding(path))
        verify = "verify", path, "--sender", "kestrel-freight", "--logos", "logos"
        row("`verify`", given, best("docroute", *verify), decoding(path))


def references() -> None:
    for name, path in (("classify", "page.pdf"), ("search", LOGO)):
        cost = once("docroute", name, path, "--logos", "many")
        row(f"`{name}`, first use", "1,000 references", cost, decoding(path, "many"))
    for given, logos in REFERENCES.items():
        for name, *rest in (["classify", "page.pdf"], ["search", LOGO]):
            cost = best("docroute", name, *rest, "--logos", logos)
            row(f"`{name}`", given, cost, decoding(*rest))
        row("`logos list`", given, best("docroute", "logos", "list", "--logos", logos), starting())
        cost = once("docroute", "logos", "check", "--logos", logos)
        row("`logos check`", given, cost, decoding(logos))
        shutil.copytree(logos, copy := _new(), dirs_exist_ok=True)
        once("docroute", "classify", "page.pdf", "--logos", copy)
        cost = once(
            "docroute", "logos", "add", "new", "few/unknown/0-scan_0007.pdf", "--logos", copy
        )
        row("`logos add`", given, cost, decoding("page.pdf"))


def archives() -> None:
    for given, path in FOLDERS.items():
        floor = decoding(path)
        for name in ("discover", "learn"):
            row(
                f"`{name}`",
                given,
                once("docroute", name, path, "--out", _new(), "--jobs", 1),
                floor,
            )
        row(
            "`search --in`",
            given,
            once("docroute", "search", LOGO, "--in", path, "--jobs", 1),
            floor,
        )
        row("`evaluate`", given, once("docroute", "evaluate", path, *ONE_CORE), floor)
        config = "-c", _workspace() / "docroute.toml"
        row(
            "`route --apply`",
            given,
            once("docroute", "route", path, "--apply", "--jobs", 1, *config),
            floor,
        )
        row("`undo`", given, once("docroute", "undo", "--run", "last", *config), starting())
        row("`watch --once`", given, _watched(path), floor)
    row("`watch --once`", "PDF of 100 pages", _watched("long.pdf"), decoding("long.pdf"))


def ledgers() -> None:
    for given, entries in LEDGERS.items():
        for command in ("status", "history", "history --name scan_0000007*", "outbox"):
            cost = best("docroute", *command.split(), cwd=f"ledger-{entries}")
            row(f"`{command.partition(' scan')[0]}`", given, cost, starting())
    row(
        "`rules check`",
        "6 references",
        best("docroute", "rules", "check", cwd=_workspace()),
        starting(),
    )


def python() -> None:
    script = """if True:
        import docroute, resource, sys, timeit
        identifier = docroute.Identifier.from_folder("logos")
        seconds = min(timeit.repeat(lambda: identifier.identify(sys.argv[1]), number=1, repeat=3))
        print([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000])"""
    for given, path in DOCUMENTS.items():
        cost = Cost(*json.loads(subprocess.check_output([sys.executable, "-c", script, path])))
        row("Python `identify`", given, cost, _warm(partial(decode, Path(path))))


def http() -> None:
    with desk.served(_workspace(), "--upload-mb", "200", "--jobs", "1") as client:
        for given, path in DOCUMENTS.items():
            upload = {"file": Path(path).read_bytes()}
            seconds = _warm(partial(desk.milliseconds, client.post, "/api/classify", files=upload))
            cost = Cost(seconds, max(map(_peak, psutil.Process().children(recursive=True))))
            row("HTTP `classify`", given, cost, _warm(partial(decode, Path(path))))


def plugins() -> None:
    """For OCRmyPDF, the floor is the same run without the plugin."""
    plugin = "--plugin", "docroute.integrations.ocrmypdf", "--docroute-logos", "logos"
    runs = [("one page", "page.pdf", "read.pdf"), ("one page with text", "read.pdf", "again.pdf")]
    once("ocrmypdf", *runs[0][1:])  # Its first run builds a cache of fonts.
    for given, *paths in [*runs, ("600 dpi colour PDF", "colour.pdf", "again.pdf")]:
        ocr = "ocrmypdf", "--skip-text", "--output-type", "pdf", *paths
        floor = best(*ocr).seconds
        row("OCRmyPDF plugin", given, best(*ocr, *plugin), floor)
    with listening(StandIn()) as address, Admin(address, StandIn.token) as admin:
        os.environ.update(DOCROUTE_PAPERLESS_URL=address, DOCROUTE_PAPERLESS_TOKEN=StandIn.token)
        (task,) = admin.store(("page.pdf", Path("page.pdf").read_bytes(), None))
        number = str(task["result_data"]["document_id"])
        for given in ("one page", "600 dpi colour PDF", "PDF of 100 pages"):
            about = {"DOCUMENT_ID": number, "DOCUMENT_SOURCE_PATH": DOCUMENTS[given]}
            cost = best("docroute-paperless", DOCROUTE_LOGOS="logos", **about)
            row("`docroute-paperless`", given, cost, decoding(DOCUMENTS[given]))
    for given, path in FOLDERS.items():
        with listening(StandIn()) as address, listening(lambda _: (204, b"")) as hook:
            os.environ.update(DOCROUTE_PAPERLESS_URL=address, HOOK="secret")
            more = f"""send_to = ["dms", "hook"]\n[destinations]
                dms = {{type = "paperless", url = "{address}"}}
                hook = {{type = "webhook", url = "{hook}", secret_env = "HOOK"}}"""
            row(
                "`watch --once` to paperless and a webhook",
                given,
                _watched(path, more),
                decoding(path),
            )
            cost = once("docroute", "paperless", "backlog", "--replace", *ONE_CORE)
            row("`paperless backlog`", given, cost, decoding(path))
            cost = once("docroute", "paperless", "learn", "--out", _new(), "--jobs", 1)
            row("`paperless learn`", given, cost, decoding(path))


def _new() -> Path:
    return Path(tempfile.mkdtemp(dir=Path.cwd()))


def _workspace(more_rules: str = "") -> Path:
    shutil.copytree("logos", (home := _new()) / "logos")
    (home / "inbox").mkdir()
    (home / "docroute.toml").write_text(desk.RULES + more_rules)
    return home


def _watched(path: str, more_rules: str = "") -> Cost:
    home = _workspace(more_rules)
    (shutil.copytree if Path(path).is_dir() else shutil.copy)(path, home / "inbox" / path)
    return once("docroute", "watch", "--once", "--jobs", 1, cwd=home)


def _warm(call) -> float:
    return min(timeit.repeat(call, number=1, repeat=3))


def _peak(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


# The last two decode in this process, which would raise the peak memory of all its later children.
TRIALS = [commands, references, archives, ledgers, plugins, python, http]
