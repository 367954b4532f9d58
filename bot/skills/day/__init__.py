"""The day: the plan, the morning DM, and who is due, blocked or out."""
