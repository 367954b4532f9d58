"""Pure rules over frozen values: episodes, claims, facts, audience and dates."""
