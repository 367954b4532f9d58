"""Entities, their names and their relations, as recall and pages give them."""

import json
from datetime import timedelta

import pytest

from memory.graph.traversal import Walk
from tests.support.graph import differences_from_a_rebuild
from tests.support.relations import about, relation

CHAIN = [
    relation("checkout v2 can't go out without the orders table", "checkout v2", "depends_on", "orders table"),
    relation("the orders table sits on pgpool", "orders table", "depends_on", "pgpool"),
    relation("pgpool is Dana's", "U3 Dana", "owns", "pgpool"),
]
ALIAS = relation("checkout v2 is CKO in Jira", "checkout v2=", "same_as", "CKO")


async def told(team, *lines, channel="C2"):
    """An hour apart: each is read by itself, and none is found for being next to another."""
    for line in lines:
        await team.talk(line, channel=channel)
        await team.play(at=(team.stage.clock.now + timedelta(hours=1)).isoformat())


async def found(team, query, user="U3", channel=None):
    return " | ".join(hit["text"] for hit in (await team.play(user=user, channel=channel, recall=query)).hits)


async def test_a_path_of_three_relations_comes_whole_under_any_name_and_the_walk_is_what_finds_it(team, monkeypatch):
    await told(team, *CHAIN, ALIAS, about("새 결제는 목요일에 열어요", "새 결제=CKO", kind="goal"))
    await told(team, relation("checkout v1 runs on the mainframe", "checkout v1", "depends_on", "mainframe"))
    for question in ("who can unblock CKO?", "새 결제를 막는 건 누구 담당이야?", "who can unblock Checkout-V2"):
        assert {words for _, words, _ in CHAIN} <= set(await team.hits("U3", question))
    assert "mainframe" not in await team.say("U3", "/daybook about CKO")

    async def nothing(*_):
        return []

    monkeypatch.setattr(Walk, "edges", nothing)
    assert "pgpool" not in await found(team, "who can unblock CKO?")


async def test_a_walk_goes_backwards_too_ends_after_three_hops_and_at_a_person(team):
    await told(team, *CHAIN, relation("Dana has the mailer too", "U3 Dana", "owns", "mailer"))
    await told(team, relation("the app embeds checkout v2", "app", "depends_on", "checkout v2="))
    await told(team, relation("kiosks wrap the app", "kiosks", "depends_on", "app="))
    hits = await found(team, "what breaks if pgpool fails?")
    assert "embeds" in hits and "kiosks" not in hits and "mailer" not in hits


async def test_a_handover_closes_the_old_ownership_which_a_question_about_then_still_finds(team):
    await told(team, *CHAIN)
    await team.play(at="04-10 10:00")
    await told(team, relation("Sam takes pgpool", "U1 Sam", "owns", "pgpool=", ends="Dana's"))
    now = await found(team, "who owns what the orders table needs?")
    assert "Sam takes" in now and "Dana's" not in now
    assert "Dana's" in await found(team, "who owned what the orders table needs, on March 20?")
    for question in ("who owned pgpool in March?", "3월에 pgpool 담당 누구였어?"):
        assert (await found(team, question)).startswith("Dana: pgpool is Dana's")
    page = (await team.say("U3", "/daybook about pgpool")).text
    assert page.index("Owned by") < page.index("Sam takes") < page.index("Recent changes") < page.index("Dana's")


@pytest.mark.parametrize("wrong", [ALIAS, about("CKO is red today", "CKO=checkout v2", kind="event")])
async def test_a_wrong_join_is_undone_in_words(team, wrong):
    await told(team, *CHAIN, wrong)
    assert "pgpool" in await found(team, "CKO")
    await told(team, relation("no, CKO is not checkout v2", "CKO=", "differs_from", "checkout v2="))
    assert "pgpool" not in await found(team, "CKO") and "pgpool" in await found(team, "checkout v2")
    assert "orders table" not in await team.say("U3", "/daybook about CKO")


async def test_an_alias_that_is_dropped_joins_nothing(team):
    await told(
        team,
        *CHAIN,
        ALIAS,
        about("CKO is red", "CKO=", kind="event"),
        about("scrap that nickname", kind="concept", act="drop", about="Jira"),
    )
    assert "pgpool" not in await found(team, "CKO")


@pytest.mark.parametrize(("again", "joined"), [("gateway=", True), ("gateway", False)])
async def test_the_reader_says_whether_a_namesake_in_another_channel_is_the_same(team, again, joined):
    await team.play(channels=[{"id": "C4", "name": "infra", "listen": True}])
    await told(team, relation("the gateway talks to Stripe", "gateway", "depends_on", "Stripe"))
    await told(team, relation("Dana runs the gateway", "U3 Dana", "owns", again), channel="C4")
    assert ("Dana runs" in await found(team, "who owns what needs Stripe?")) == joined
    headings = (await team.say("U3", "/daybook about gateway")).text.splitlines().count("gateway")
    assert headings == (1 if joined else 2)


async def test_one_name_is_one_thing_where_no_reader_could_see_both(team):
    await team.play(channels=[{"id": "C3", "listen": True}])
    await told(team, relation("Dana runs Billing", "U3 Dana", "owns", "Billing"), channel="C3")
    await told(team, relation("the billing talks to Stripe", "the billing", "depends_on", "Stripe"))
    assert "Dana runs" in await found(team, "who owns what needs Stripe?", "U1")
    assert "Dana runs" not in await found(team, "who owns what needs Stripe?", "U3")


async def test_a_private_name_or_hop_changes_nothing_for_those_outside(team):
    async def outside():
        asked = [await found(team, words) for words in ("falcon", "who can unblock checkout v2?")]
        return asked, [(await team.say("U3", f"/daybook about {name}")).text for name in ("falcon", "checkout v2", "")]

    await team.play(channels=[{"id": "C3", "listen": True}])
    await told(team, *CHAIN[:1], CHAIN[2])
    before = await outside()
    hop = relation("the orders table sits on pgpool", "orders table=", "depends_on", "pgpool=")
    await told(team, relation("checkout v2 is Falcon", "checkout v2=", "same_as", "Falcon"), hop, channel="C3")
    assert "Dana's" in await found(team, "who can unblock falcon?", "U2")
    assert await outside() == before


@pytest.mark.embedded
async def test_erasure_takes_a_name_out_of_the_bytes_and_leaves_the_graph_equal_to_a_rebuild(team):
    first = relation("Quokka needs the orders table", "Quokka", "depends_on", "orders table")
    await told(team, first, about("the checkout is late", "checkout=Quokka", kind="event"), CHAIN[1])
    assert team.holds("Quokka") and not await differences_from_a_rebuild(team.daybook)
    await team.play(delete=first[1])
    assert not (team.holds("Quokka") or team.holds("quokka") or team.holds(b"quokka".hex()))
    assert "is late" in await team.say("U3", "/daybook about checkout")
    assert not await differences_from_a_rebuild(team.daybook)


async def test_a_page_has_all_that_is_known_in_slack_the_home_and_the_assistant(team):
    waits = {"act": "block", "about": "I'll port", "to": "U3", "condition": "the keys"}
    await told(team, *CHAIN, ALIAS, relation("checkout v2 is 민지's", "U2 민지", "owns", "checkout v2="))
    await told(team, about("no PayPal in CKO", "CKO=", kind="decision"), about("I'll port CKO", "CKO="))
    await told(team, about("stuck until Dana has the keys", **waits))
    await team.github(7, type="pr", title="CKO: retries", author="sam")
    page = (await team.say("U3", "/daybook about checkout")).text
    order = [
        "checkout v2",
        "Also called CKO",
        "Owned by",
        "민지's",
        "Depends on",
        "orders table",
        "Decisions",
        "PayPal",
    ]
    order += ["Open promises", "waits for: the keys", "On GitHub", "acme/web#7"]
    assert (places := [page.index(words) for words in order]) == sorted(places) and "pgpool" not in page
    assert "PayPal" in await team.ask_the_rules("U3", "tell me about CKO")
    assert "다른 이름" in await team.ask_the_rules("U2", "CKO에 대해 알려줘")
    assert "Others are waiting" in await team.say("U1", "/daybook about <@U3>")
    assert "checkout v2 · CKO" in await team.open_home("U3", "topics")
    assert "sits on pgpool" in await team.open_home("U3", "topics", "query")
    team.claude.does("entity", name="CKO")
    await team.say("U3", "brief me?")
    assert "PayPal" in json.dumps(team.claude.asked[-1].results)
    assert "nothing called" in await team.say("U3", "/daybook about kubernetes")
    overview = await team.say("U3", "/daybook about")
    assert overview.text.startswith("checkout v2") and "PayPal" in overview


async def test_a_pull_request_leads_to_the_issue_that_it_closes(team):
    await team.github(5, type="issue", title="Totals are off", assignees=["sam"])
    await team.github(7, type="pr", title="Round half up", author="sam", body="Fixes #5, and see #6")
    assert "Round half up" in await found(team, "what about acme/web#5?")
    page = await team.say("U3", "/daybook about #5", "C1")
    assert "Totals are off> · open" in page and "Round half up> · open" in page


async def test_a_newer_decision_comes_above_the_one_that_it_replaced_whichever_is_found(team):
    await told(team, about("sessions go in Redis", kind="decision"))
    await told(team, about("we move to Postgres", kind="decision", about="Redis"))
    for query in ("Redis", "Postgres"):
        assert await team.hits("U3", query, limit=2) == ["we move to Postgres", "sessions go in Redis"]


async def test_a_message_comes_with_its_talk_in_order_and_without_what_was_erased_or_is_elsewhere(team):
    for words in ("which font for the labels", "deleted aside", "the kerning is awful", "try Inter"):
        await team.say("U1", words, "C2", id=words)
        await team.say("U1", f"privately {words}")
    await team.play(delete="deleted aside")
    (hit, *_) = (await team.play(user="U3", recall="kerning")).hits
    assert [line["text"] for line in hit["conversation"]] == [
        "which font for the labels",
        "the kerning is awful",
        "try Inter",
    ]
    assert hit["conversation"][0]["at"].startswith("2026-03-02T10:00")
    await team.say("U2", "it is the hinting", "C2", thread="the kerning is awful")
    (hit, *_) = (await team.play(user="U3", recall="kerning")).hits
    assert hit["conversation"][-1]["text"] == "it is the hinting"
    await team.mention("U3", "what about the kerning?")
    assert "it is the hinting" in json.dumps(team.claude.asked[-1].data["evidence"][0])


async def test_a_hit_folds_its_own_chain_of_concepts_and_no_other(team):
    await told(team, *(about(f"the {name} is blue", kind="concept") for name in ("kiln", "oven", "wheel")))
    await told(team, about("the kiln is red", kind="concept", about="kiln is blue"))
    view = await team.view("U3")
    (newest,) = await view.claims(newest=1)
    assert [fact.text for fact in (await view.effect([newest])).facts] == ["the kiln is blue", "the kiln is red"]


async def test_a_hubs_many_links_crowd_out_neither_its_other_relations_nor_a_plain_answer(team):
    await told(team, *CHAIN)
    callers = [relation(f"app{n} calls checkout v2", f"app{n}", "depends_on", "checkout v2=") for n in range(20)]
    promises = [about(f"I'll paint icon{n} for checkout v2", "checkout v2=") for n in range(8)]
    await team.talk(*callers, *promises)
    await team.play(at="03-09 10:00")
    await told(team, ("U2", "checkout v2 outage cause: an expired certificate"))
    assert "expired" in (await found(team, "what caused the checkout v2 outage?")).split(" | ")[0]
    assert "Dana's" in await found(team, "who owns what is blocking checkout v2?")


async def test_a_name_is_found_as_people_type_it_and_another_name_is_not(team):
    await told(
        team,
        relation("앱은 search index 위에서 돌아요", "앱", "depends_on", "search index"),
        relation("search index needs release 1.12", "search index=", "depends_on", "release 1.12"),
        relation("release 11.2 needs IT", "release 11.2", "depends_on", "IT"),
        relation("C# SDK needs NuGet", "C# SDK", "depends_on", "NuGet"),
    )
    for question in ("앱이 막히면 뭐 때문이야?", "what blocks searchindex?"):
        assert "needs release 1.12" in await found(team, question)
    assert "needs IT" not in await team.say("U3", "/daybook about release 1.12")
    assert "release 11.2" in await team.say("U3", "/daybook about IT")
    for unknown in ("release 1.13", "user index", "C++"):
        assert "nothing called" in await team.say("U3", f"/daybook about {unknown}")


async def test_a_new_entity_that_one_stretch_names_in_two_languages_is_one(team):
    lines = (
        relation("the eta engine is Dana's", "U3 Dana", "owns", "eta engine"),
        relation("배차는 도착 엔진을 써요", "배차", "depends_on", "도착 엔진"),
    )
    for *_, read in lines:
        read["entities"][1]["id"] = "n1"
    await team.talk(*lines)
    page = await team.say("U3", "/daybook about 도착 엔진", at="03-03 10:00")
    assert "Dana's" in page and "배차는" in page


async def test_a_line_of_that_talk_which_no_longer_holds_is_marked(team):
    await team.talk(
        about("sessions go in Redis", kind="decision"), ("U2", "the kerning is awful"), about("I'll fix it")
    )
    await team.play(at="03-03 10:00")
    await told(team, about("we move to Postgres", kind="decision", about="Redis"))
    (hit, *_) = (await team.play(user="U3", recall="kerning")).hits
    assert [line["outdated"] for line in hit["conversation"]] == [True, False, False]


async def test_a_page_lists_its_tasks_on_a_clock_that_runs(team, monkeypatch):
    await told(team, CHAIN[0])
    await team.github(7, type="pr", title="checkout v2: retries", author="sam")
    ticks = (team.stage.clock.now + timedelta(milliseconds=n) for n in range(1, 1000))
    monkeypatch.setattr(team.services.memory, "clock", lambda: next(ticks))
    (page,) = await team.services.memory.view((await team.view("U3")).viewer).pages("checkout v2")
    assert [task.ref for task in page.sections["tasks"]] == ["acme/web#7"]


async def test_a_question_about_one_kind_of_link_gets_both_its_directions_before_any_other(open_team):
    team = await open_team(daybook_embedder="local")
    lines = [relation(f"the till sits on {name}", "till", "depends_on", name) for name in ("redis", "kafka", "vault")]
    for name in ("redis", "kafka", "vault"):
        lines += [
            relation(f"{name} is Dana's", "U3 Dana", "owns", name),
            relation(f"Sam wrote {name}", "U1 Sam", "knows_about", name),
        ]
    lines += [relation("the kiosk wraps the till", "kiosk", "depends_on", "till")]
    await team.talk(*lines)
    await team.play(at="03-03 10:00")
    await told(team, relation("malls lease the kiosk", "malls", "depends_on", "kiosk="))
    assert "malls lease" in await found(team, "what relies on the things that rely on the till?")
