"""Have a language model read the story, on an OpenAI-compatible server that the user names."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sallyanne.errors import SallyanneError
from sallyanne.files import parse_json, write_text
from sallyanne.stories import llm_prompt
from sallyanne.stories.entries import Entry

URL, MODEL, KEY, TIMEOUT = (f"SALLYANNE_LLM_{n}" for n in ("URL", "MODEL", "KEY", "TIMEOUT"))
_PART_LINES, _PART_CHARACTERS = 40, 6000
_CONTEXT = 8
"""How many earlier lines a part is shown, for its pronouns."""


def with_events(given: Sequence[Entry], before: Sequence[Entry]) -> list[Entry]:
    """The entries, each with the events that the model finds in it."""
    done = list(before)
    waiting = [index for index, entry in enumerate(given) if entry.events is None and entry.read]
    if not waiting:
        return list(given)
    server = _Server()
    done += given
    for part in _parts([len(before) + index for index in waiting], done):
        lines = {index + 1: str(done[index]) for index in part}
        context = [str(entry) for entry in done[max(part[0] - _CONTEXT, 0) : part[0]]]
        found = server.read(lines, context, llm_prompt.names(done[: part[0]]))
        for index in part:
            events = found.get(index + 1)
            done[index] = replace(done[index], events=events or (), unread=events is None)
    return done[len(before) :]


def _parts(indices: Sequence[int], entries: Sequence[Entry]) -> list[list[int]]:
    parts: list[list[int]] = []
    size = 0
    for index in indices:
        size += len(entries[index].text)
        if not parts or len(parts[-1]) == _PART_LINES or size > _PART_CHARACTERS:
            parts.append([])
            size = len(entries[index].text)
        parts[-1].append(index)
    return parts


class _Server:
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

    def read(self, lines: dict[int, str], context: list[str], names: list[str]) -> llm_prompt.Found:
        """A line that is still wrong after one repair is left out, and so is listed as unread."""
        messages = llm_prompt.messages(lines, context, names)
        request = json.dumps([self._url, self._model, messages]).encode()
        cached = _cache() / f"{hashlib.sha256(request).hexdigest()}.json"
        with suppress(OSError, ValueError):
            found, problems = llm_prompt.validate(
                cached.read_text(encoding="utf-8"), lines, context + names
            )
            if not problems:
                return found
        reply = self._call(messages, lines)
        found, problems = llm_prompt.validate(reply, lines, context + names)
        if problems:
            reply = self._call([*messages, *llm_prompt.repair(reply, problems)], lines)
            repaired, problems = llm_prompt.validate(reply, lines, context + names)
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

    def _call(self, messages: Any, lines: dict[int, str]) -> str:
        import openai

        # The client would otherwise send OPENAI_API_KEY and its kin to whatever server this is.
        hidden = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}
        schema: Any = {"name": "reading", "strict": True, "schema": llm_prompt.SCHEMA}
        try:
            with openai.OpenAI(
                base_url=self._url,
                api_key=os.environ.get(KEY) or "none",
                timeout=self._timeout,
                max_retries=0,
            ) as client:
                raw = client.chat.completions.with_raw_response.create(
                    model=self._model,
                    messages=messages,
                    temperature=0,
                    max_completion_tokens=400 + 250 * len(lines),
                    response_format={"type": "json_schema", "json_schema": schema},
                    extra_headers=hidden,
                )
                return str(parse_json(raw.text)["choices"][0]["message"]["content"] or "")
        except openai.APITimeoutError:
            problem = f"did not answer in {self._timeout:g} s. Raise {TIMEOUT}"
        except (
            openai.APIStatusError
        ) as error:  # Its text may quote the key, so only the code is shown.
            problem = f"answered with status {error.status_code}. Check {MODEL} and {KEY}"
        except (openai.OpenAIError, ValueError):
            problem = f"could not be reached. Check {URL}, and that it is running"
        except (SallyanneError, LookupError, TypeError):
            problem = f"did not answer as a chat API does. Check that {URL} ends in /v1"
        raise SallyanneError(f"The server at {self._host} {problem}.")


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sallyanne" / "llm"
