"""Load networks, and keep them loaded while there is room."""

from collections.abc import Callable, Hashable

import psutil
import torch

from scoring.neural.model_files import Model
from scoring.neural.networks.batches import is_out_of_memory, release_memory
from scoring.neural.networks.network import Network, Placement
from scoring.neural.runtime import ModelError, Runtime, Step

_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
# The one that was used last comes last.
_loaded: dict[Hashable, Network] = {}


def load(
    build: Callable[..., Network],
    model: Model,
    *arguments: Hashable,
    precision: str,
    runtime: Runtime,
) -> Network:
    """The network that `build(model, *arguments, placement)` makes; the same one next time."""
    device = _device(runtime.device)
    key = (build, model, *arguments, precision, device)
    network = _loaded.pop(key, None)
    if network is None:
        placement = Placement(device, _TYPES[precision], runtime.progress)
        # After a death that may have been for lack of memory, a model gets all of it.
        while _loaded and (runtime.halvings or _share_free(device) < 0.5):
            _unload_oldest()
        runtime.progress(Step(f"Loading {model.name}"))
        network = _build_in_room(lambda: build(model, *arguments, placement), model)
    _loaded[key] = network
    network.batcher.halve(runtime.halvings)
    return network


def _device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("The device is to be cuda, but torch finds no GPU. Use cpu or auto.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _share_free(device: torch.device) -> float:
    if device.type == "cuda":
        release_memory()
        free, total = torch.cuda.mem_get_info(device)
        return float(free / total)
    memory = psutil.virtual_memory()
    return float(memory.available / memory.total)


def _unload_oldest() -> None:
    del _loaded[next(iter(_loaded))]
    release_memory()


def _build_in_room(build: Callable[[], Network], model: Model) -> Network:
    """Build a network, and unload others for as long as it does not fit."""
    while True:
        try:
            return build()
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
        if not _loaded:
            raise ModelError(
                f"{model.name} does not fit in memory. On a GPU, precision=bf16 needs half as much."
            )
        _unload_oldest()
