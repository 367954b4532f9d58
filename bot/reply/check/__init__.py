"""The reply check: a model's sentence is shown only if its evidence bears it out."""
