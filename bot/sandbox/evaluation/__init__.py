"""`daybook eval`: labelled cases, played through the real app and scored stage by stage."""
