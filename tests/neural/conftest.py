import subprocess
import sys
from functools import cache
from importlib.util import find_spec

import pytest

from tests import needs
from tests.neural import oracle as oracles
from tests.neural import texts

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 514,
    "initializer_range": 0.2,
}


@pytest.fixture(scope="session", autouse=True)
def _extra():
    if not find_spec("torch"):
        needs.missing("The extra neural")


@pytest.fixture(scope="session")
def oracle():
    if not oracles.PYTHON.exists():
        needs.missing("The oracles' environment")
    with oracles.Oracle() as running:
        yield running


@pytest.fixture(scope="session")
def small_encoder(oracle, tmp_path_factory):
    """Gives the folder of a small encoder with seeded weights and a real tokenizer."""

    @cache
    def build(architecture="XLMRobertaModel", tokenizer="FacebookAI/xlm-roberta-base"):
        folder = tmp_path_factory.mktemp("encoder")
        oracle.save_encoder(folder=folder, architecture=architecture, tokenizer=tokenizer, **SMALL)
        return folder

    return build


@pytest.fixture(scope="session")
def checkpoint(oracle, tmp_path_factory):
    """Gives the folder of a checkpoint that unbabel-comet's own class has saved."""

    def build(kind, settings, stated=None, name="model"):
        folder = tmp_path_factory.mktemp("checkpoint") / name
        source, reference, output, _ = texts.real("wmt24-en-de", slice(200, 1000, 100))
        oracle.save_checkpoint(
            folder=folder,
            kind=kind,
            settings=settings,
            stated=stated,
            samples=oracles.samples(source, output, reference),
        )
        return folder

    return build


@pytest.fixture(scope="session")
def small_comet(checkpoint, small_encoder):
    settings = oracles.REGRESSION | {"pretrained_model": small_encoder(), "hidden_sizes": [64]}
    return checkpoint("regression_metric", settings, name="small-comet")


@pytest.fixture(scope="session")
def small_xcomet(checkpoint, small_encoder):
    """With XCOMET-XL's kind of encoder."""
    encoder = small_encoder("XLMRobertaXLModel")
    settings = {"pretrained_model": encoder, "word_layer": 4, "hidden_sizes": [64]}
    return checkpoint("xcomet_metric", settings, name="small-xcomet")


@pytest.fixture(scope="session")
def metricx_stand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("metricx") / "stand-in"
    subprocess.run([sys.executable, needs.data("metricx-stand-in/build.py"), folder], check=True)
    return folder


@pytest.fixture
def unloaded():
    """No network is loaded before the test, and none that it has changed stays after it."""
    from scoring.neural.networks import loading

    loading._loaded.clear()
    yield loading._loaded
    loading._loaded.clear()
