"""What is asked of Slack about its people and channels."""
