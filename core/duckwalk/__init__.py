"""What the duck and the laptop share: messages, the link, config, storage, redaction and the command."""
