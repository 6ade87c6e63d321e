"""What the networks do beside giving the official scores: defaults, reuse, memory and faults."""

import json
import os
import pty
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from scoring import InputError, Runtime, Scorer, compare
from scoring.significance.procedure import fitting_tests
from tests import needs
from tests.neural import texts
from tests.scoring.cli.test_mtscore import mtscore
from tests.stand_ins import Serving

FOLDER = needs.DEMO / "de-en"
FILES = ["-r", FOLDER / "reference.txt", "--source", FOLDER / "source.txt", "-l", "en"]
FILES += [FOLDER / "systems/Kestrel.txt"]


@pytest.fixture
def text():
    return texts.real("wmt24-en-de", slice(150, 190))


@pytest.fixture
def specs(small_comet, small_xcomet, small_encoder, metricx_stand_in):
    return {
        "comet": f"comet:model={small_comet}",
        "cometkiwi": f"cometkiwi:model={small_xcomet}",
        "xcomet": f"xcomet:model={small_xcomet}",
        "metricx": f"metricx:model={metricx_stand_in}:tokenizer=t5-small",
        "bertscore": f"bertscore:model={small_encoder()}:layer=3",
    }


def scorer(spec, text, **options):
    return Scorer([text.reference], [spec], "de", source=text.source, **options)


def score(spec, text, **options):
    return scorer(spec, text, **options).score(text.output)[spec]


def encoder_of(loaded):
    (network,) = loaded.values()
    return network.checkpoint.encoder


@pytest.mark.parametrize("name", ["comet", "cometkiwi", "xcomet", "metricx", "bertscore"])
def test_each_is_a_metric_like_any_other(specs, text, name, tmp_path):
    text.output[0] = ""
    spec = specs[name]
    both = scorer(spec, text)
    first, second = (both.score(lines)[spec] for lines in (text.output, text.other))

    assert first.segments[0] == (25 if name == "metricx" else 0)
    assert first.metric.higher_is_better == (name != "metricx")
    assert first.subset(np.arange(5, 20)).value == pytest.approx(first.segments[5:20].mean())
    for test in fitting_tests("translation"):
        comparison = compare({"a": {spec: first}, "b": {spec: second}}, test=test)
        (pair,) = comparison.pairs(spec)
        low, high = comparison.standing(0, spec).ci
        assert low < first.value < high
        assert 0 < pair.p <= 1
    assert "|precision:fp32|" in first.signature
    assert str(tmp_path.parent) not in first.signature

    halved = score(f"{spec}:precision=bf16", text)
    assert "|precision:bf16|" in halved.signature
    assert halved.value != first.value
    assert np.corrcoef(halved.segments, first.segments)[0, 1] > 0.9


def test_a_hub_model_is_signed_with_its_commit_under_either_name(text):
    signatures = {
        scorer(spec, text).metrics[spec].signature
        for spec in ("bertscore", "bertscore:model=bert-base-multilingual-cased")
    }
    (signature,) = signatures
    name, commit = signature.split("model:")[1].split("|")[0].split("@")
    assert (name, len(commit)) == ("google-bert/bert-base-multilingual-cased", 40)
    pinned = f"bertscore:model={name}@{commit}"
    assert scorer(pinned, text).metrics[pinned].signature == signature


def test_the_test_set_is_embedded_once_and_a_line_scored_once(specs, text, unloaded):
    comet = scorer(specs["comet"], text)
    comet.score(text.output)
    rows = []
    encoder_of(unloaded).register_forward_pre_hook(
        lambda *call: rows.append(len(call[2]["rows"].mask)), with_kwargs=True
    )

    comet.score([f"{line} Neu." for line in text.output])
    assert sum(rows) == 40

    comet.score([f"{line} Anders." for line in text.output[:4]] + text.output[4:])
    assert sum(rows) == 44


def test_batches_shrink_when_the_allocator_refuses(specs, text, unloaded):
    import torch

    expected = score(specs["xcomet"], text)
    refused = []

    def need_much(_, given):
        if given[0].shape[1] > room:
            refused.append(given[0].shape[1])
            torch.empty(2**50)

    encoder_of(unloaded).encoder.layer[0].output.dense.register_forward_pre_hook(need_much)
    room = 520
    assert score(specs["xcomet"], text).segments == pytest.approx(expected.segments, abs=1e-5)
    assert 1 <= len(refused) <= 3

    room = 3
    with pytest.raises(InputError, match="too little memory for even one segment"):
        score(specs["xcomet"], text)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_no_code_in_a_model_s_files_is_run(small_comet, small_encoder, text, tmp_path):
    import torch

    trace = tmp_path / "ran"
    comet = shutil.copytree(small_comet, tmp_path / "comet")
    torch.save({"state_dict": {}, "more": Touch(trace)}, comet / "checkpoints/model.ckpt")
    with pytest.raises(InputError, match="could run code"):
        score(f"comet:model={comet}", text)

    (comet / "hparams.yaml").write_text(f"a: !!python/object/apply:os.mkdir [{trace}]")
    with pytest.raises(InputError, match="cannot be loaded"):
        score(f"comet:model={comet}", text)

    encoder = shutil.copytree(small_encoder(), tmp_path / "encoder")
    (encoder / "own.py").write_text(f"import os; os.mkdir({str(trace)!r})")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (encoder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="cannot be loaded"):
        score(f"bertscore:model={encoder}:layer=1", text)
    assert not trace.exists()


def test_a_damaged_or_wrong_model_is_named(specs, small_comet, small_encoder, text, tmp_path):
    import torch

    comet = shutil.copytree(small_comet, tmp_path / "ours")
    path = comet / "checkpoints/model.ckpt"
    saved = torch.load(path)
    del saved["state_dict"]["encoder.model.encoder.layer.0.output.dense.weight"]
    torch.save(saved, path)
    faults = {
        f"comet:model={comet}": "ours cannot be loaded",
        f"comet:model={small_encoder()}": "is no COMET model",
        f"comet:model={tmp_path}/none": "neither a folder here nor a hub id",
        f"comet:model={small_comet}@0123": "have changed",
        f"cometkiwi:model={small_comet}": "reads a reference. Use it as comet",
        f"metricx:model={small_encoder()}:tokenizer=t5-small": "is no MetricX model",
        f"{specs['metricx'].partition(':tokenizer')[0]}:tokenizer={tmp_path}": "no tokenizer",
        f"bertscore:model={small_encoder()}": "No layer is known",
        f"bertscore:model={small_encoder()}:layer=5": "has 4 layers only",
    }
    for spec, message in faults.items():
        with pytest.raises(InputError, match=message):
            score(spec, text)

    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(InputError, match="damaged"):
        score(f"comet:model={comet}", text)


class Hub(Serving):
    """A hub on loopback that refuses everything in one way."""

    def __init__(self, status, code):
        self.keys = keys = []

        class Request(BaseHTTPRequestHandler):
            def do_GET(self):
                keys.append(self.headers["Authorization"])
                self.send_response(status)
                self.send_header("X-Error-Code", code)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self.serve(ThreadingHTTPServer(("127.0.0.1", 0), Request))


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (403, "GatedRepo", "wmt22-cometkiwi-da is gated. Accept its licence"),
        (404, "RepoNotFound", "is neither a folder here nor a model"),
        (403, "", "cannot be downloaded: the Hugging Face Hub answered 403"),
    ],
)
def test_a_model_that_the_hub_withholds_is_named(tmp_path, status, code, message):
    with Hub(status, code) as hub:
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.port}", "HF_HOME": str(tmp_path)}
        environment = os.environ | settings | {"HF_TOKEN": "hf_tests", "no_proxy": "127.0.0.1"}
        result = mtscore("score", "-m", "cometkiwi", *FILES, status=2, env=environment)
    assert message in result.stderr
    assert "Bearer hf_tests" in hub.keys


def test_cuda_without_a_gpu_is_refused(specs):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    arguments = ["-m", specs["comet"], "--device", "cuda", "--no-cache", *FILES]
    assert "torch finds no GPU" in mtscore("score", *arguments, status=2, env=environment).stderr


def test_mtscore_gives_spans_and_a_second_run_needs_no_torch(specs, tmp_path):
    arguments = ["score", "-m", specs["xcomet"], "--segments", "--format", "json", *FILES]
    environment = os.environ | {"MTSCORE_CACHE": str(tmp_path)}

    first, second = (
        mtscore(*arguments, env=environment, flags=["-X", "importtime"]) for _ in range(2)
    )

    assert first.stdout == second.stdout
    assert "leaked" not in first.stderr
    assert " torch.nn\n" in first.stderr
    assert " torch.nn\n" not in second.stderr
    spans = json.loads(first.stdout)["systems"][0]["scores"][specs["xcomet"]]["error_spans"]
    assert {key for own in spans for span in own for key in span} == {"start", "end", "severity"}


def test_a_terminal_shows_the_download_and_the_scoring(tmp_path):
    spec = "bertscore:model=sentence-transformers/all-MiniLM-L6-v2:layer=4"
    command = [sys.executable, "-m", "scoring", "score", "--no-cache", "-m", spec, *FILES]
    environment = os.environ | {"HF_HOME": str(tmp_path), "COLUMNS": "160", "TERM": "xterm"}
    reader, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=environment, cwd=needs.ROOT) as process:
        os.close(terminal)
        # Reading fails once the program has closed its end.
        with open(reader, "rb", buffering=0) as screen, pytest.raises(OSError):  # noqa: PT011, PT012, PTH123
            while True:
                shown += screen.read(4096)

    assert process.returncode == 0
    assert b"Downloading sentence-transformers/all-MiniLM-L6-v2" in shown
    assert b"Scoring with BERTScore" in shown


def test_progress_runs_up_to_the_whole(specs):
    steps = []
    score(
        specs["comet"],
        texts.real("wmt24-en-de", slice(150)),
        runtime=Runtime(progress=steps.append),
    )
    shares = [step.share for step in steps if step.title == "Scoring with COMET (small-comet)"]
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], steps[-1].seconds_left) == (0, 1, 0)
