"""Questions whose answer lies two or three relations away."""
