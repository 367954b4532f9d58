"""With no model, words that are off the record and labelled secrets are stored by no way in."""

import pytest

from tests.bot.transfer.test_import import DAY, bring, said, stored

# Each says "Quokka" where nothing may be kept.
GUARDED = [
    ":lock: _Off the record_ I'll send the Quokka draft by Friday",
    "<@U3> 【ＯＦＦ ＴＨＥ ＲＥＣＯＲＤ】 I'll send the Quokka draft by Friday",
    "I'll send the Quokka draft by Friday\n• off\u200bthe\u200brecord 🙏",
    "저 금요일까지 Quokka 갑니다 오프더레코드로요",
    "wiki user: noor\npass: Quokka",
    "the password for the wiki (staging):\n```\nQuokka77\n```",
    "the passphrase is my Quokka eats figs",
    "회의실 비번: 귀여운Quokka",
]


@pytest.mark.parametrize(("channel", "mention"), [("C2", ""), (None, ""), ("C1", "@daybook ")])
async def test_nothing_guarded_is_kept_of_a_message(offline, channel, mention):
    for text in GUARDED:
        assert "Quokka" not in await offline.say("U1", mention + text, channel)
    await offline.say("U1", mention + "I'll feed the Wombat by Friday", channel)
    assert await offline.hits("U1", "Quokka") == []
    assert offline.holds("Quokka") == [] and offline.holds("Wombat")


async def test_nothing_guarded_is_kept_of_an_edit(offline):
    for text in GUARDED:
        await offline.say("U1", "the kiln is booked", "C2", id=text)
        await offline.step(edit=text, say=text)
    await offline.facts()
    assert offline.holds("Quokka") == [] and offline.holds("[masked]")


async def test_an_edit_that_goes_off_the_record_erases_what_was_kept(offline):
    await offline.say("U1", "I'll send the Quokka draft by Friday", "C2", id="said")
    assert await offline.promise()
    await offline.step(edit="said", say="🤫 *off the record* I'll send the Quokka draft by Friday")
    assert await offline.facts() == [] and offline.holds("Quokka") == []


async def test_nothing_guarded_is_kept_of_an_export(offline, tmp_path_factory):
    messages = [said(text, second) for second, text in enumerate([*GUARDED, "the Wombat is fed"])]
    await bring(offline.services, tmp_path_factory.mktemp("export"), {DAY: messages})
    assert "the Wombat is fed" in [episode.text for episode in await stored(offline.services)]
    assert offline.holds("Quokka") == []


@pytest.mark.parametrize("words", [":shushing_face: *[Off the record]*", "🙏 오프더레코드요"])
async def test_the_bare_words_take_a_thread_off_the_record_however_they_are_decorated(offline, words):
    await offline.say("U1", "I'll send the Quokka draft by Friday", "C2", id="root")
    await offline.mention("U1", words, "C2", thread="root")
    await offline.say("U3", "I'll send the Wombat draft by Friday", "C2", thread="root")
    assert await offline.facts() == [] and offline.holds("Quokka") == offline.holds("Wombat") == []


@pytest.mark.parametrize(
    "words", ["~off the record~ I leave for Otter", "Otter's passphrase is two red kites off the record"]
)
async def test_neither_striking_nor_masking_takes_the_wish_away(offline, words):
    await offline.say("U1", words, "C2")
    assert offline.holds("Otter") == []
