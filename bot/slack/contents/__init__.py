"""What a conversation holds besides typed words: forwards, files, reactions and the posts of other apps."""
