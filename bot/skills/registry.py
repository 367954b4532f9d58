"""Every skill, by the name that a route, a button or a form gives."""

from bot.skills import (
    Skill,
    consent,
    feedback,
    forgetting,
    linking,
    morning,
    promises,
    settings,
    snapshot,
    team,
    verdicts,
)
from bot.skills.answer import answer
from bot.skills.home import editing
from bot.skills.operating import retry_failed
from bot.skills.remember import masked, remember
from bot.skills.report import drafts, standup, worklog
from bot.skills.review import SKILLS as REVIEW_SKILLS
from bot.skills.today import clean_up, today
from bot.skills.tokens import token, waiting
from bot.skills.why import why

_ALL: tuple[Skill, ...] = (
    answer, remember, masked, why, today, clean_up, worklog, standup, *REVIEW_SKILLS,
    snapshot.context, feedback.helpful, feedback.unhelpful,
    promises.done, promises.move, promises.moved, promises.drop, promises.confirm, promises.share, promises.decline,
    verdicts.undo, verdicts.accept, verdicts.reject, verdicts.edit, verdicts.edited, verdicts.pick,
    team.due, team.blocked, team.out, team.waiting_on_me, team.catch_up, team.lateness,
    morning.welcome, morning.morning, morning.unblocked, morning.morning_hour, morning.country,
    drafts.destination, drafts.destined, drafts.translate, drafts.markdown, drafts.edit_report, drafts.report_edited,
    drafts.post_report,
    linking.link, linking.linked, linking.unlink, linking.link_changed,
    settings.show_help, settings.language, settings.listen, settings.bind, settings.unbind, settings.review_all,
    settings.use,
    forgetting.forget, forgetting.forget_words, forgetting.export_mine, forgetting.receipt,
    consent.opt_out, consent.opt_in, consent.pause, consent.off_record, consent.isolate, consent.on_record,
    consent.retention,
    editing.home, editing.search, editing.searched, editing.add, editing.added, editing.merge, editing.merged,
    editing.compact,
    token, waiting, retry_failed,
)  # fmt: skip

SKILLS: dict[str, Skill] = {skill.__name__: skill for skill in _ALL} | {"more": today}
RATED = frozenset(
    {"answer", "today", "worklog", "standup", "review", "due", "blocked", "out", "waiting_on_me", "catch_up"}
)
"""Their replies get a thumbs up and down."""
OPENS_A_FORM = frozenset({"add", "destination", "dismiss", "edit", "edit_report", "merge", "move", "search"})
COSTLY = RATED | {"translate", "compact"}
"""They count towards a person's limit for the minute. Statements, settings and erasure never do."""
