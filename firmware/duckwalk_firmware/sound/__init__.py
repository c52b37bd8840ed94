"""Sound in and out: the card, the speaker's queue, and files in place of a mic."""
