"""Statements and their receipts, and the buttons that change a promise or a reading."""
