"""From words to claims: the model proposes, or the rules do, and the validator decides."""
