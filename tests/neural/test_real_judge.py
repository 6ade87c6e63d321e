"""The LLM judge against llama.cpp's server. Its model is far too small to judge well."""

import httpx
import pytest

from scoring import InputError, Scorer
from tests import needs
from tests.neural import texts
from tests.servers import Server

KEY = "for-tests"


@pytest.fixture(scope="module")
def url(oracle):
    program = needs.program("llama-server")
    with Server() as server:
        oracle.save_gguf(model="HuggingFaceTB/SmolLM2-135M-Instruct", path=server.folder / "m.gguf")
        options = ["--model", "m.gguf", "--ctx-size", 2048, "--parallel", 1, "--api-key", KEY]
        server.launch(program, *options, "--host", "127.0.0.1", "--port", server.port)
        address = f"http://127.0.0.1:{server.port}"
        server.wait_for(lambda: httpx.get(f"{address}/health").is_success)
        yield f"{address}/v1"


def score(url, text, options=""):
    spec = f"llm-judge:model=smol:url={url}:key_variable=KEY:max_tokens=40:parallel=1{options}"
    return Scorer([text.reference], [spec], "ja", source=text.source).score(text.output)[spec]


def test_every_segment_gets_a_score_and_the_same_one_again(url, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    text = texts.real("wmt24-en-ja", slice(160, 164))

    first = score(url, text).segments

    assert ((first >= 0) & (first <= 100)).all()
    assert score(url, text).segments.tolist() == first.tolist()


def test_a_segment_past_the_server_s_context_is_reported(url, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    text = texts.real("wmt24-en-ja", slice(160, 162))
    text.output[1] *= 200

    with pytest.raises(InputError, match=r"^line 2 got no score"):
        score(url, text)


def test_a_wrong_key_is_named(url, monkeypatch):
    monkeypatch.setenv("KEY", "wrong")
    with pytest.raises(InputError, match="answered 401"):
        score(url, texts.real("wmt24-en-ja", slice(160, 161)))
