"""What the duck says: planner, phraser, guard and brief."""
