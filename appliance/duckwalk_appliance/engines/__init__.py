"""The worker process that holds the models, and its supervisor in the duck's own process."""
