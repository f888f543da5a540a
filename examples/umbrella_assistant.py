"""A home assistant that notices a false belief and says so, after Arodi and Cheung (2021)."""

import sallyanne

home = sallyanne.Story(cast=["Ella", "Bella", "Assistant"])
for line in [
    "Ella puts the umbrella in the closet.",
    "Ella: I'm off to the shops, see you later.",
    "Bella moves the umbrella to the sports bag.",
    "Ella: I'm back. It's starting to rain, so I'd better find my umbrella.",
]:
    print(line)
    home.add(line)

# The assistant goes by what it takes Ella to believe, and it knows only what it saw itself.
for belief in home.false_beliefs("Assistant", "Ella"):
    print(
        f"Assistant: Ella, the {belief.about} is not in the {belief.believed} any more."
        f" It is in the {belief.actual}."
    )
    print(f"(She missed line {belief.missed[-1]}.)")
