"""A review of a pull request, and the buttons under it."""

from bot.skills import Skill
from bot.skills.review.asking import review
from bot.skills.review.dismissing import convention, dismiss, dismiss_words, dismissed
from bot.skills.review.posting import post

SKILLS: tuple[Skill, ...] = (review, dismiss, dismiss_words, dismissed, convention, post)
