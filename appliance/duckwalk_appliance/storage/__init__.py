"""What the duck keeps on its card: the walk in progress, and its timings."""
