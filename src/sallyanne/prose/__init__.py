"""Read ordinary English: a tagger finds frames in each sentence, and rules make them events."""
