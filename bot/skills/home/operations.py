"""For admins: the queue, failed jobs, the index and the model's cost, in the Home and in the terminal."""

from dataclasses import replace

from bot.reply import Reply, Row, row, say
from bot.reply.catalogue import Localizer
from bot.skills.home.status import DAYS, Status, read_status
from bot.skills.registry import skill
from bot.skills.request import Request

LISTED = 20


async def is_admin(request: Request) -> bool:
    return (await request.services.directory.profile(request.asker.id)).admin


async def operations(request: Request) -> list[Row]:
    if not await is_admin(request):
        return [row("note", request.i18n("operations.admins_only"))]
    status = await read_status(request.services)
    status = replace(status, replies_waiting=status.replies_waiting - 1)  # this screen is one of them
    retry_all = [row("note", buttons=(request.i18n.button("retry_failed", "-"),))] if status.failures else []
    return [*status_rows(status, request.i18n, LISTED), *retry_all]


@skill("retry_failed")
async def retry_failed(request: Request) -> Reply:
    if not await is_admin(request):
        return say(request.i18n("operations.admins_only"))
    count = await request.services.jobs.failures.retry_now()
    request.services.jobs.start("watch")
    return say(request.i18n("operations.retrying", count=count))


def status_rows(status: Status, i18n: Localizer, listed: int | None = None) -> list[Row]:
    def line(key: str, /, **values: object) -> Row:
        return row("bullet", i18n(f"operations.{key}", **values))

    return [
        line("replicas", count=status.replicas),
        *([line("heard", time=i18n.moment(status.heard_until))] if status.heard_until else []),
        *([line("token_refused", cause=status.token_refused)] if status.token_refused else []),
        *([line("catching_up")] if status.catching_up else []),
        line("queue", messages=status.messages_waiting, replies=status.replies_waiting),
        line("index_down") if status.index_lag is None else line("index", count=status.index_lag),
        *([line("vectors", count=status.vectors_waiting)] if status.vectors_waiting else []),
        line("budget", spent=status.dollars_today, budget=status.daily_budget),
        *([line("feedback", days=DAYS, **status.feedback)] if any(status.feedback.values()) else []),
        *([row("heading", i18n("operations.usage", days=DAYS))] if status.usage else []),
        *(line("spent", **vars(spent)) for spent in status.usage),
        *([row("heading", i18n("operations.refusals", days=DAYS))] if any(status.refusals.values()) else []),
        *(
            line(f"refused_{part}", reason=i18n(f"reason.{reason}"), count=count)
            for part, counts in status.refusals.items()
            for reason, count in counts.items()
        ),
        row("heading", i18n("operations.failures", count=len(status.failures))),
        *(
            line(
                "failure",
                **vars(failure),
                name=f"{failure.job} {failure.key}".strip(),
                time=i18n.moment(failure.retry_at),
            )
            for failure in status.failures[:listed]
        ),
    ]
