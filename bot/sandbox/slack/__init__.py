"""A Slack on loopback, for the real SDK and Bolt to talk to."""

from bot.sandbox.slack.blocks import shown_text
from bot.sandbox.slack.sandbox import SlackSandbox
from bot.sandbox.slack.workspace import Message, Shown

__all__ = ["Message", "Shown", "SlackSandbox", "shown_text"]
