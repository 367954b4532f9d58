"""The rules that read plain sentences while there is no model. They do not grow."""
