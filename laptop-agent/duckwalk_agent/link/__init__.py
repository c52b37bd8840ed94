"""The laptop's side of the link: the agent's dealings with the duck, and a command's way to it."""
