"""The models: where they come from, how they are prepared, and the engines that run them."""
