"""What a model's tokens cost, at list prices."""

# Dollars for a million tokens in, and out. Haiku's is its lowest tier.
PER_MILLION = {
    "claude-haiku-5-5": (0.10, 0.50),
    "claude-sonnet-5-6": (2.00, 10.00),
    "claude-opus-5-6": (4.00, 20.00),
}


def dollars(model: str, input_tokens: int, output_tokens: int) -> float | None:
    """None for a model whose price is unknown."""
    if model not in PER_MILLION:
        return None
    price_in, price_out = PER_MILLION[model]
    return (input_tokens * price_in + output_tokens * price_out) / 1_000_000
