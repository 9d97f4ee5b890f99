"""A production web server on one address, in a thread of its own."""

import errno
import logging
import os
import socket
import threading
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from referee.errors import RefereeError


class PortTaken(RefereeError):
    pass


def bind(address: str, port: int, *, or_any: bool = False) -> socket.socket:
    """Claims a port. With `or_any`, a taken one is exchanged for a free one."""
    claimed = socket.socket()
    # On Windows, SO_REUSEADDR would let two programs share the port.
    claimed.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        claimed.bind((address, port))
        claimed.listen()
    except OSError as error:
        claimed.close()
        if error.errno != errno.EADDRINUSE:
            raise RefereeError(f"can't listen on {address}, port {port} ({error.strerror})") from None
        if not or_any:
            raise PortTaken(f"port {port} is in use; choose another with --port") from None
        return bind(address, 0)
    return claimed


class Listener:
    def __init__(self, app: WSGIApplication, claimed: socket.socket, *, max_body_bytes: int) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a burst of phones is no news
        self.address: str = claimed.getsockname()[0]
        self.port: int = claimed.getsockname()[1]
        self._channels: dict[Any, Any] = {}
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[claimed],
            threads=8,
            connection_limit=200,
            max_request_body_size=max_body_bytes,
            asyncore_use_poll=os.name == "posix",
            ident="nerts-referee",
        )
        self._thread = threading.Thread(target=self._server.run, name=f"http-{self.port}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Lets requests in hand finish, then drops every connection."""
        self._server.task_dispatcher.shutdown(timeout=3)
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))  # on the thread that owns them
        self._thread.join(3)
