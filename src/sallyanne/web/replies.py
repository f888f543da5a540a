"""Every error as JSON, in the shape that clients of chat APIs already show to their users."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from sallyanne.errors import SallyanneError


class Cause(BaseModel):
    message: str
    """The cause and the remedy."""


class Problem(BaseModel):
    error: Cause


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, since half of an emoji, which JavaScript will send, has no UTF-8."""
        return json.dumps(content, separators=(",", ":")).encode()


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"error": {"message": message}}, status, headers)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(SallyanneError)
    async def unusable(_: Request, error: SallyanneError) -> Json:
        return problem(503 if isinstance(error.__context__, sqlite3.Error) else 422, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Json:
        return problem(422, _fault(error.errors()[0]))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Json:
        route = f"There is no {request.method} {request.url.path}. /openapi.json lists the routes."
        message = {
            "Not Found": route,
            "Method Not Allowed": route,
            "There was an error parsing the body": "The body cannot be read. Send JSON in UTF-8.",
        }.get(error.detail, error.detail)
        return problem(error.status_code, message, error.headers)

    @app.exception_handler(Exception)
    async def broken(_: Request, error: Exception) -> Json:
        return problem(500, f"sallyanne failed ({type(error).__name__}). Report the server's log.")


def _fault(error: Mapping[str, Any]) -> str:
    place, *path = error["loc"]
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {path[0]}. Correct it there."
    if place == "body" and not path:
        return "The body must be a JSON object. Send one, with Content-Type: application/json."
    name = ".".join(map(str, path))
    fault = {
        "missing": f'The {place} lacks "{name}".',
        "extra_forbidden": f'There is no key "{name}".',
    }.get(error["type"], f'"{name}": {error["msg"]}.')
    return f"{fault} /openapi.json shows what this route takes."
