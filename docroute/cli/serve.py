"""`docroute serve`."""

import socket
import threading
from contextlib import ExitStack
from typing import Annotated

import typer

from docroute.cli.options import Config, Jobs, rule_file
from docroute.cli.watch import keep_watch
from docroute.errors import DocrouteError
from docroute.settings import MAX_FILE_BYTES
lazy from docroute.batch.pool import Pool, usable_cores
lazy from docroute.review.desk import Desk
lazy from docroute.routing.delivery.signals import handle_stop_signals
lazy from docroute.routing.inbox.watcher import Watcher


def serve(
    watch: Annotated[bool, typer.Option("--watch", help="Route the inbox too.")] = False,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any that is free.")
    ] = 8765,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Another host name that browsers reach it by."),
    ] = None,
    upload_mb: Annotated[
        int,
        typer.Option(metavar="N", min=1, max=MAX_FILE_BYTES // 10**6, help="The largest upload."),
    ] = 100,
    config: Config = None,
    jobs: Jobs = None,
) -> None:
    """Run the review desk and the HTTP API, until Ctrl-C. Open the link that it prints.

    Example: docroute serve --watch
    """
    try:
        from docroute.web import app, server, token
    except ModuleNotFoundError as error:
        raise DocrouteError("serve needs the extra `web`; install docroute as '.[web]'") from error

    file, jobs, stopped = rule_file(config), jobs or usable_cores(), threading.Event()
    watcher = Watcher(file, jobs) if watch else None
    with ExitStack() as stack:
        listener = stack.enter_context(server.listen(host, port))
        pool = stack.enter_context(Pool(jobs))
        desk = Desk(stack, file, pool, sends=not watch)
        secret = token.token_for(desk.state_directory)
        names = [host, socket.gethostname(), *(name or [])]
        stack.enter_context(
            server.serving(app.application(desk, secret, names, upload_mb, jobs), listener)
        )
        handle_stop_signals(watcher.stop if watcher else stopped.set)
        print(f"The review desk is at {server.address_of(listener)}?token={secret}")
        if watcher:
            keep_watch(watcher.run(pool), file)
        else:
            stopped.wait()
