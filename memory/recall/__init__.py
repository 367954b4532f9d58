"""From a query to evidence: recipes, ranking, and the gate."""
