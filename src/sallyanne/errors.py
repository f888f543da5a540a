"""The errors that users see. Each message gives the cause and the remedy."""

OFFLINE = "Only the patterns were used."
"""How each message of a `ReaderUnavailableError` begins."""


class SallyanneError(Exception):
    """A call or a file that cannot be used."""


class UnreadableError(SallyanneError):
    """A question that cannot be answered from what was understood of it and of its story."""


class ReaderUnavailableError(SallyanneError):
    """The learned reader's encoder is not on this machine and cannot be fetched."""

    def __str__(self) -> str:
        return f"{OFFLINE} {self.args[0]}"
