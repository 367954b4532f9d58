"""For the whole team: its report, what is at risk, loose ends and hand-overs."""
