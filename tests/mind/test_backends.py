from dataclasses import replace

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import MindConfig
from duckwalk_lab.radio import free_port
from duckwalk_mind.evaluation.report import is_one_question
from duckwalk_mind.mind import Mind
from duckwalk_models.catalogue import find_model
from duckwalk_models.engines.protocols import EngineFailure
from tests.support.world import program, server, turns, until

SAID = turns("The export job times out every night.")
CAPITAL = [("user", "What is the capital of France?")]


def language(engines, model, **settings):
    return replace(engines, config=MindConfig(model=model, **settings)).language()


@pytest.fixture(scope="module")
def gguf(engines):
    return str(engines.cache.path(find_model("smollm2-135m")))


def test_any_gguf_file_is_spoken_to_through_its_chat_template(engines, gguf):
    model = language(engines, gguf)
    assert "Paris" in model.chat(CAPITAL, 20)
    assert is_one_question(Mind(model).reply(None, SAID).reply)


def test_a_real_llama_server_answers_and_its_death_leaves_prepared_questions(engines, gguf):
    port = free_port()
    model = language(engines, f"http://127.0.0.1:{port}")

    def answer():
        try:
            return model.chat(CAPITAL, 20)
        except EngineFailure:  # it listens before it has loaded
            return ""

    # One thread, since two spin against each other when another test has a core.
    settings = ["--host", "127.0.0.1", "--port", str(port), "-c", "1024", "-t", "1", "--offline"]
    with server([program("llama-server"), "-m", gguf, *settings], port):
        assert "Paris" in until(answer)
        served = Mind(model).reply(None, SAID)
    assert (is_one_question(served.reply), served.fallback) == (True, "")
    assert model.usage.read > 0 < model.usage.written
    assert served.source != "prepared" or len(served.blocked) == 3
    alone = Mind(model).reply(None, SAID)
    assert (alone.source, "did not answer" in alone.fallback) == ("prepared", True)


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        ("http://models.invalid:8080", "allow_remote_server"),
        ("http://localhost.invalid", "allow_remote_server"),
        ("http://localhost:port", "not a usable address"),
        ("nowhere.gguf", "not a file"),
    ],
)
def test_a_model_setting_that_cannot_be_used_is_refused_before_anything_is_sent(engines, model, complaint):
    with pytest.raises(DuckWalkError, match=complaint):
        language(engines, model)
