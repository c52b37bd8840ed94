"""What the duck does about itself: its battery, its pace, and systemd."""
