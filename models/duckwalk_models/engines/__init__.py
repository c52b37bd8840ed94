"""Speech to text, language and text to speech, each behind a small protocol."""
