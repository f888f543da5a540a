"""Ask the user's server for JSON, check it, ask once for a repair, and keep what was sound."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel

from sallyanne.errors import SallyanneError
from sallyanne.files import parse_json, write_text

URL, MODEL, KEY, TIMEOUT = (f"SALLYANNE_LLM_{n}" for n in ("URL", "MODEL", "KEY", "TIMEOUT"))
_WAITS = (0.5, 1, 2, 4)
"""Seconds before each retry, unless the server says. The client's own retries would also repeat a
request that timed out."""
_LONGEST_WAIT = 60
K = TypeVar("K")
V = TypeVar("V")


class Server:
    def __init__(self) -> None:
        self._url, self._model = os.environ.get(URL, ""), os.environ.get(MODEL, "")
        if not (re.match(r"https?://[^/\[\]]|https?://\[[\da-f:]+\]", self._url) and self._model):
            raise SallyanneError(
                f"The llm reader sends the story to a server that you name. Set {URL} (such as"
                f" http://127.0.0.1:8080/v1) and {MODEL}, and {KEY} if it needs one."
            )
        try:
            self._timeout = float(os.environ.get(TIMEOUT) or 120)
        except ValueError:
            raise SallyanneError(f"{TIMEOUT} must be a number of seconds.") from None
        self._host = urlsplit(self._url).netloc.rpartition("@")[2]

    def ask(
        self,
        instructions: str,
        data: object,
        shape: type[BaseModel],
        validate: Callable[[str], tuple[dict[K, V], list[str]]],
        tokens: int,
    ) -> dict[K, V]:
        """`validate` gives the sound items of a reply, and what is wrong with the rest."""
        schema = _strict(shape.model_json_schema())
        system = f"{instructions}\nReply with JSON alone, of this schema: {json.dumps(schema)}"
        messages = [
            {"role": "system", "content": system},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        request = json.dumps([self._url, self._model, messages]).encode()
        cached = _cache() / f"{hashlib.sha256(request).hexdigest()}.json"
        with suppress(OSError, ValueError):
            found, problems = validate(cached.read_text(encoding="utf-8"))
            if not problems:
                return found
        found, problems = validate(reply := self._call(messages, schema, tokens))
        if problems:
            complaint = f"That reply is not valid: {'; '.join(problems[:10])}."
            messages += [
                {"role": "assistant", "content": reply[:20_000]},
                {"role": "user", "content": f"{complaint} Send all of it again, corrected."},
            ]
            repaired, problems = validate(reply := self._call(messages, schema, tokens))
            found |= repaired
        if not found:
            raise SallyanneError(
                f"{self._model} gave no usable reading in two tries ({problems[0]}). Use a stronger"
                " model, or leave out --reader."
            )
        if not problems:
            with suppress(SallyanneError):  # A cache that cannot be written only costs time.
                write_text(cached, reply)
        return found

    def _call(self, messages: Any, schema: object, tokens: int) -> str:
        import openai

        try:
            choice = parse_json(self._post(messages, schema, tokens))["choices"][0]
            message, ending = choice["message"], choice.get("finish_reason")
            if message.get("refusal") or ending == "content_filter":
                reason = str(message.get("refusal") or "its content filter")[:200]
                problem = f"refused to read the story ({reason}). Use another model"
            elif ending == "length":
                problem = (
                    f"cut its reply off, at {tokens:,} tokens or the end of its context. Give it a"
                    " longer context, or use a model that reasons less"
                )
            else:
                return str(message["content"] or "")
        except openai.APITimeoutError:
            problem = f"did not answer in {self._timeout:g} s. Raise {TIMEOUT}"
        except openai.APIStatusError as error:  # Its text may quote the key, so is not shown.
            remedy = "Try later" if _may_pass(error.status_code) else f"Check {MODEL} and {KEY}"
            problem = f"answered with status {error.status_code}. {remedy}"
        except (openai.OpenAIError, ValueError):
            problem = f"could not be reached. Check {URL}, and that it is running"
        except (SallyanneError, LookupError, TypeError, AttributeError):
            problem = f"did not answer as a chat API does. Check that {URL} ends in /v1"
        raise SallyanneError(f"The server at {self._host} {problem}.")

    def _post(self, messages: Any, schema: object, tokens: int) -> str:
        import openai

        # The client would otherwise send OPENAI_API_KEY and its kin to whatever server this is.
        hidden = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
        shape: Any = {"name": "reading", "strict": True, "schema": schema}
        key, waits = os.environ.get(KEY) or "none", [*_WAITS]
        with openai.OpenAI(
            base_url=self._url, api_key=key, timeout=self._timeout, max_retries=0
        ) as client:
            while True:
                try:
                    return client.chat.completions.with_raw_response.create(
                        model=self._model,
                        messages=messages,
                        temperature=0,
                        max_completion_tokens=tokens,
                        response_format={"type": "json_schema", "json_schema": shape},
                        extra_headers=hidden,
                    ).text
                except openai.APIStatusError as error:
                    if not (waits and _may_pass(error.status_code)):
                        raise
                    wait, asked = waits.pop(0), error.response.headers.get("retry-after", "")
                    time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)


def unwrapped(reply: str) -> str:
    """The JSON object in a reply, without any code fence or remark around it."""
    return reply[reply.find("{") : reply.rfind("}") + 1]


def _may_pass(status: int) -> bool:
    return status == 429 or status >= 500


def _strict(schema: Any) -> Any:
    """Strict servers want every key required, and no defaults."""
    if not isinstance(schema, dict):
        return [_strict(each) for each in schema] if isinstance(schema, list) else schema
    kept = {
        k: _strict(v) for k, v in schema.items() if k not in ("default", "title", "description")
    }
    return kept | ({"required": list(kept["properties"])} if "properties" in kept else {})


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sallyanne" / "llm"
