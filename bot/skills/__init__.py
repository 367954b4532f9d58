"""Skills: a Request in, a Reply out."""
