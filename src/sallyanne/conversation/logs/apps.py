"""Exports of messaging apps. Each function gives None for what is not its own."""

import html
import re
from collections.abc import Collection

from sallyanne.conversation.logs.records import Record, Roster, in_group, listed_in, notice, speech

_STAMP = (
    r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?(,?) +\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[ap]\.?\s?m\.?)?"
)
_WHATSAPP = re.compile(rf"^ *\u200e?(?:\[{_STAMP}\]|{_STAMP} [-\u2013]) ", re.I | re.M)
_SENDER = re.compile(r"([^:\n\"\u201c]{1,80}):(?:\s(.*)|$)", re.S)
_CHANGE = re.compile(
    r"(?P<leaves>.+) (?:left|was removed|were removed)"
    r"|(?P<joins>.+?) (?:joined(?: using .*| from .*| via .*)?|was added|were added)"
    r"|(?P<doer>.+?) (?:added (?P<added>.+)|removed (?P<removed>.+))"
)
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]|~\\s")
_DISCORD_ADDS, _DISCORD_REMOVES = (1, "RecipientAdd"), (2, "RecipientRemove")
_DISCORD_JOINS = (7, "GuildMemberJoin")
_DISCORD_TALK = (0, 19, 20, 23, "Default", "Reply", "19", "20", "23")


def whatsapp(text: str, cast: Collection[str]) -> list[Record] | None:
    first = _WHATSAPP.search(text[:400])
    if first is None or text[: first.start()].count("\n") > 2:
        return None
    if first[1] == "" and "\u200e" not in text:  # Any log may have "[date time]".
        return None
    records = []
    for body in _WHATSAPP.split(text)[3::3]:
        sent = _SENDER.fullmatch(body.strip())
        name, words = sent.groups("") if sent else ("", body)
        # Android writes a notice with no sender, and iOS with an invisible mark before it.
        if name and not words.startswith("\u200e"):
            records.append(speech(_INVISIBLE.sub("", name), _INVISIBLE.sub("", words)))
        elif change := _CHANGE.fullmatch(" ".join(_INVISIBLE.sub("", words).split())[:2000]):
            records += _changed(change)
    return in_group(records, cast)


def _changed(change: re.Match[str]) -> list[Record]:
    """ "You" is whoever made the export, whose name it does not give."""
    joins, leaves = (
        [name for name in listed_in(text or "") if name.lower() != "you" and '"' not in name]
        for text in (change["joins"] or change["added"], change["leaves"] or change["removed"])
    )
    doer = [] if change["doer"] in (None, "You") else [speech(change["doer"], "")]
    return doer + [notice(joins=joins, leaves=leaves)] * bool(joins or leaves)


def slack(items: list[Record], cast: Collection[str]) -> list[Record] | None:
    if not all("ts" in item and "content" not in item for item in items):
        return None
    roster, records = Roster(), []
    for item in items:
        profile = item.get("user_profile") or {}
        if name := profile.get("real_name") or profile.get("display_name") or profile.get("name"):
            roster.name(item.get("user", name), name)
    for item in sorted(items, key=lambda item: float(item["ts"])):
        label = item.get("username") or item.get("user_name")
        name = roster.name(item.get("user") or label or item.get("bot_id", "Slack"), label)
        if (subtype := item.get("subtype") or "").endswith("_join"):
            records.append(notice(joins=[name]))
        elif subtype.endswith("_leave"):
            records.append(notice(leaves=[name]))
        else:
            text = html.unescape(_with_mentions(item.get("text") or "", roster))
            records.append(speech(name, text))
    return in_group(records, cast)


def discord(items: list[Record], cast: Collection[str]) -> list[Record] | None:
    """From DiscordChatExporter, or from the API, which gives the newest first."""
    if not all(isinstance(item.get("author"), dict) and "role" not in item for item in items):
        return None
    roster, records = Roster(), []

    def name(user: Record) -> str:
        names = (user.get(key) for key in ("nickname", "global_name", "name", "username"))
        return roster.name(user.get("id") or user["name"], next(filter(None, names), None))

    if all(str(item.get("id")).isdecimal() for item in items):
        items = sorted(items, key=lambda item: int(item["id"]))
    for item in items:
        author, kind = name(item["author"]), item.get("type", 0)
        named = [name(user) for user in item.get("mentions") or ()]
        if kind in _DISCORD_JOINS:
            records.append(notice(joins=[author]))
        elif kind in _DISCORD_ADDS:
            records += [speech(author, ""), notice(joins=named)]
        elif kind in _DISCORD_REMOVES:
            records += [speech(author, ""), notice(leaves=named or [author])]
        elif kind in _DISCORD_TALK:
            records.append(speech(author, _with_mentions(item["content"], roster)))
    return in_group(records, cast)


def _with_mentions(text: str, roster: Roster) -> str:
    return re.sub(r"<@!?(\w+)(?:\|[^<>]*)?>", lambda found: f"@{roster.name(found[1])}", text)


def telegram(items: list[Record], cast: Collection[str]) -> list[Record] | None:
    if not all(item.get("type") in ("message", "service") and "id" in item for item in items):
        return None
    if not any("from" in item or "actor" in item for item in items):
        return None
    roster, records = Roster(), []
    for item in items:
        key, action = "from" if "from" in item else "actor", item.get("action", "")
        name = roster.name(item.get(f"{key}_id") or item.get(key) or "Telegram", item.get(key))
        members = [member for member in item.get("members", ()) if member]
        if action.startswith("join_group"):
            records.append(notice(joins=[name]))
        elif action == "invite_members":  # Someone who joins by themselves is their own inviter.
            records += [speech(name, "")] * (name not in members) + [notice(joins=members)]
        elif action == "create_group":
            records += [speech(member, "") for member in (name, *members)]
        elif action == "remove_members":
            records += [speech(name, ""), notice(leaves=members)]
        elif not action:
            parts = item.get("text") or ""
            text = "".join(part if isinstance(part, str) else part["text"] for part in parts)
            records.append(speech(name, text))
    return in_group(records, cast)
