import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.messages import Breadcrumb
from duckwalk_mind.briefing.grounding import grounded
from duckwalk_mind.language.english import words
from duckwalk_mind.mind import Mind
from duckwalk_mind.training.corpus import SENTENCES, read_sentences
from tests.support.world import duckwalk, printed, turns

CRUMB = Breadcrumb(error="KeyError: user_id", diff="+++ b/cache.py\n+def evictOldest(cache):\n+    pass\n")
ASKED = "What else do you know?"


@pytest.fixture(params=["plain_mind", "tuned_mind"])
def brief(request):
    mind = request.getfixturevalue(request.param)
    return lambda *said: mind.brief(CRUMB, turns(*[part for line in said for part in (line, ASKED)]))


def test_the_next_step_comes_first_then_what_was_worked_out(brief):
    written = brief(
        "It's not the database.", "Oh, the key never includes the locale.", "I'll add the locale to the key."
    )
    assert written.text.splitlines() == [
        "Try first: Add the locale to the key.",
        "You worked out: The key never includes the locale. It's not the database.",
    ]
    assert written.next_step == "Add the locale to the key."


@pytest.mark.parametrize(
    ("said", "step"),
    [
        (["Um, so when I get back I'm going to, uh, bisect the last five commits."], "Bisect the last five commits."),
        (["Maybe I'll print the headers."], "Maybe I'll print the headers."),
        (["It's probably worth looking at the proxy logs."], "It's probably worth looking at the proxy logs."),
        (["I've got it, I'll pin the driver version."], "Pin the driver version."),
        (["It's not the network, so I'll profile the query."], "Profile the query."),
        (["If it fails again, I'll roll back."], "If it fails again, I'll roll back."),
        (["I'll restart the broker.", "Actually, I'll read the logs first."], "Read the logs first."),
        (["I'll restart the broker. No wait, I'll read the logs."], "Read the logs."),
        (["I'll log the reader.", "Sorry, not the reader, the writer."], "Log the writer."),
        (["I'll set the timeout to 30.", "No wait, I meant 60, not 30."], "Set the timeout to 60."),
        (["I'll log the reader, no wait, the writer."], "Log the writer."),
        (["I'll restart the broker.", "Scratch that."], None),
        (["I'll restart the broker.", "That's not what I said."], None),
        (["I'll restart the broker.", "No, I'm not going to restart anything."], None),
        (["I'll check the config.", "Actually, I already checked the config."], None),
        (["I was going to bump the timeout, but that hides it. I should find the lock."], "Find the lock."),
        (["I'll print the total.", "I'm going to grab a coffee first."], "Print the total."),
        (["I'll read line 40 again.", "Sorry, line 14."], "Read line 14 again."),
        (
            ["it hangs and it isn't the disk so i guess i'll look at the lock file"],
            "I guess I'll look at the lock file.",
        ),
        (
            ["I'll redo the folds.", "If it's still high, then I'll email the lab."],
            "Redo the folds. If it's still high, then I'll email the lab.",
        ),
        (["And should it be the disk, I'll move the logs."], "Should it be the disk, I'll move the logs."),
        (["I'll try it on production. Staging, good grief, not production."], None),
        (
            ["Bit embarrassing, I'd best ask the team how they deploy."],
            "Bit embarrassing, I'd best ask the team how they deploy.",
        ),
        (["I will die on that hill.", "The file is big.", "It has ten parts.", "The last part is slow."], None),
        (["I'm not going to rewrite the parser."], None),
        (["I already printed the headers."], None),
    ],
)
def test_the_next_step_is_the_one_that_still_stands(brief, said, step):
    assert brief("The upload fails at night.", *said).next_step == step


@pytest.mark.parametrize(
    ("said", "kept", "gone"),
    [
        (["Maybe it's the clock."], "Maybe it's the clock", "worked out"),
        (["I don't think it's the clock."], "don't think it's the clock", "Try first"),
        (["I think it's the clock.", "It can't be the clock, it's synced."], "can't be the clock", "I think"),
        (["I think it's the clock.", "No, it's not that."], "No conclusion yet", "clock"),
        (["Could it be the clock? No."], "No conclusion yet", "clock"),
        (["It must be the clock.", "Hmm, I'm not so sure any more."], "No conclusion yet", "clock"),
        (["It's not the lock.", "I was wrong about the lock."], "No conclusion yet", "not the lock"),
        (["At first I thought it was the clock.", "It only fails on big files."], "big files", "hunch"),
        (["Maybe it's the clock. But both machines show the same time."], "No conclusion yet", "hunch"),
        (["Maybe it's the clock.", "The file is big.", "It has ten parts.", "The last part is slow."], "slow", "clock"),
        (["It's not impossible that the disk is full."], "not impossible", "worked out"),
        (["It's not the disk, I checked.", "Maybe the disk is slow at night."], "disk is slow", "not the disk"),
        (["Note that I need a new key.", "Oh, and scrub that note."], "No conclusion yet", "key"),
        (["Maybe the server is slow.", "Not the server, obviously, the URLs are the same."], "", "obviously is"),
        (["Note that the certificate runs out on Friday."], "Noted: The certificate runs out on Friday", "Note that"),
        (["Good morning! Come here, Rex, good boy."], "No conclusion yet", "Rex"),
    ],
)
def test_hedges_negations_and_corrections_survive(brief, said, kept, gone):
    text = brief(*said).text
    assert kept in text
    assert gone not in text


def test_misheard_names_are_mended_from_the_breadcrumb_and_the_quote_is_left_exact(brief):
    said = "I'll log the user ID in evict oldest before the cash fills."
    written = brief(said)
    assert written.next_step == "Log the user_id in evictOldest before the cache fills."
    assert [claim.quote for claim in written.claims] == [said]


def test_nothing_that_the_duck_said_reaches_the_brief():
    line = {"breadcrumb": None, "said": ["It crashes on start.", "Will you reinstall the driver first?", "Hmm."]}
    (written,) = printed(duckwalk("try", "brief", "--profile", "zero2", stdin=[line]))
    assert (written["next_step"], written["quotes"]) == (None, ["It crashes on start."])
    assert "driver" not in written["text"]


@pytest.mark.parametrize(
    ("quote", "claim", "result"),
    [
        ("Um, it's not the cache, I flushed it twice.", "It's not the cache.", "It's not the cache."),
        ("Tonight I'll diff the two configs.", "diff the two configs", "Diff the two configs."),
        ("It's not the cache.", "It's the cache.", None),
        ("I don't think it's the cache.", "It's the cache.", None),
        ("I thought it was the cache.", "It was the cache.", None),
        ("It's the cache, probably.", "It's the cache.", None),
        ("It's the cache, unless the flag is off.", "It's the cache.", None),
        ("A port is out, for this year anyway.", "A port is out.", None),
        ("I'll open the logs, tally the errors by host.", "Open the logs.", None),
        ("It's the cache key.", "It's the cache.", None),
        ("The timeout is 30 seconds.", "The timeout is 60 seconds.", None),
        ("The offset is -1.", "The offset is 1.", None),
        ("The reader blocks the writer.", "The writer blocks the reader.", None),
        ("It's the cache.", "", None),
    ],
)
def test_a_claim_may_only_shorten_its_quote_safely(plain_mind, quote, claim, result):
    assert grounded(claim, quote, plain_mind.english, is_plan="I'll" in quote) == result


def test_a_model_that_invents_gets_one_retry_and_then_the_walker_s_own_sentence_is_used():
    class Fabulist:
        calls = 0

        def chat(self, *_):
            self.calls += 1
            return "Delete the production database."

    model = Fabulist()
    written = Mind(model).brief(None, turns("I'll compare the staging config with the one from last week."))
    assert (written.source, model.calls) == ("plain", 2)
    assert written.next_step == "Compare the staging config with the one from last week."


@given(st.lists(st.sampled_from([one.text for one in read_sentences(SENTENCES)]) | st.text(max_size=40), max_size=25))
def test_any_talk_gives_sixty_words_at_most_that_all_rest_on_quotes(plain_mind, said):
    written = plain_mind.brief(None, turns(*[part for line in said for part in (line, ASKED)]))
    assert 0 < len(written.text.split()) <= 60
    for claim in written.claims:
        assert any(claim.quote in sentence for line in said for sentence in plain_mind.english.sentences(line))
        assert set(words(claim.text)) <= {*words(f"{claim.quote} {claim.correction}"), "redacted"}
