"""The stand-up round of a channel: a draft for each member, their answers, and one digest."""
