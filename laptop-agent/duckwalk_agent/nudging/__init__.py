"""From the stuck score to a nudge, and your answer to it."""
