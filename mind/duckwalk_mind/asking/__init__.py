"""From what was said to the next question: planner, phraser, guard and prepared questions."""
