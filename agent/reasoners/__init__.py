"""Two ways to plan and conclude: a model, and rules."""
