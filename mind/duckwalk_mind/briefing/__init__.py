"""From what was said to the brief, with every claim checked against its quote."""
