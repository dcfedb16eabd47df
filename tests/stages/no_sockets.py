"""As `sitecustomize`, this refuses the network inside each Python process, and logs every try."""

import os
import socket
import sys

_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def _refuse(event, arguments):
    is_network = event in _LOOK_UPS or (event in _SENDS and arguments[0].family != socket.AF_UNIX)
    # onnxruntime sends its reports from C++, which no hook sees, unless this variable is set.
    would_report = (
        event == "import"
        and arguments[0] == "onnxruntime"
        and os.environ.get("ORT_DISABLE_TELEMETRY") != "1"
    )
    if is_network or would_report:
        with open(os.environ["SOCKET_LOG"], "a") as log:  # noqa: PTH123
            print(event, arguments[:2], file=log)
        raise ConnectionRefusedError("this test allows no network")


sys.addaudithook(_refuse)
