"""Turn away, before its body is read, a request that is not from the operator's own clients."""

import secrets
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sallyanne import limits
from sallyanne.web.replies import Json, problem

TOKEN = "SALLYANNE_TOKEN"
_TOO_LARGE = f"The body has over {limits.BODY:,} bytes, which is the limit. Send it in parts."
_SAFETY = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Starlette's own guards for the host and the size reply in plain text, with no remedy."""

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self._app, self._token, self._hosts = app, token, {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limits.BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def sealed(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFETY.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, counted, sealed)

    def _refusal(self, scope: Scope) -> Json | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]")
        # Another site can point its own name at this machine, and so be of the same origin.
        if not (is_loopback(name) or name in self._hosts or name == scope["server"][0]):
            remedy = "Use localhost, or start the server with --allow-host and that name."
            return problem(403, f"This server is not called {name!r}. {remedy}")
        if headers.get("origin", f"http://{host}").lower().partition("://")[2] != host:
            return problem(
                403, "Another site's page may not call this server. Call from a program."
            )
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.strip().encode(), self._token.encode())
        # The playground's page holds no data, and asks its user for the token.
        if self._token and scope["path"] != "/" and not (is_right and scheme.lower() == "bearer"):
            remedy = f"Send the server's {TOKEN}, as in Authorization: Bearer TOKEN."
            challenge = {"WWW-Authenticate": "Bearer"}
            return problem(401, f"The token is missing or wrong. {remedy}", challenge)
        if int(headers.get("content-length", 0)) > limits.BODY:
            return problem(413, _TOO_LARGE)
        return None
