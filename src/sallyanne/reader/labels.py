"""The orders of the network's outputs."""

STANCES = ("absent", "open", "secret", "distracted")
"""How a person stands to a clause."""
MANNERS = ("fact", "claim", "sign", "gone")
"""How a clause gives a topic its value: it is so, someone says so, it seems so, or it is lost."""
KINDS = (
    *("", "arrive", "leave", "sleep", "wake"),
    *("place", "move", "take", "look", "label", "state", "claim"),
)
ROLES = ("what", "to")
DEEPEST = 3
"""The most people of a chain that the network picks out of a question."""
