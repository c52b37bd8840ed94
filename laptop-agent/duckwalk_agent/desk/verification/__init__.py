"""What shows that the duck has changed no source."""
