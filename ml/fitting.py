"""The one training loop, for every network. Importing this loads PyTorch."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ml.devices import device, mixed_precision
from ml.stored import Model
from ml.training import CannotTrain, Workshop

CHECKPOINT_SHARE = 0.05  # of the training's time, at most


@dataclass(frozen=True)
class Plan:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int
    weight_decay: float = 0.0  # with none, the optimiser is plain Adam
    schedule: Callable[[float], float] = lambda epochs_done: 1.0  # a factor on the learning rate
    patience: int | None = None  # stops after so many epochs with no better validation loss, and keeps the best
    mixed_precision: bool = True


def fit(
    stage: str,
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    *,
    examples: int,
    plan: Plan,
    workshop: Workshop,
    validation_loss: Callable[[], float] | None = None,
) -> list[float]:
    """Trains `network` in place, from its checkpoint if there is one. Returns each epoch's validation loss.

    `loss_of` takes the positions of a batch's examples, on the CPU, and gives their mean loss. `stage` names the
    checkpoint, the progress bar and the curves.
    """
    network.to(device())
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, plan.learning_rate, weight_decay=plan.weight_decay, fused=True)
    epoch, losses, best = _resume(workshop.checkpoints.get(stage), network, optimiser)
    steps = math.ceil(examples / plan.batch_size)
    pieces, next_checkpoint = 1, 0.0

    while epoch < plan.epochs and not _has_stalled(losses, plan):
        torch.manual_seed(plan.seed * 100_003 + epoch)  # a resumed training then ends as an unbroken one would
        network.train()
        total = torch.zeros((), device=device())
        for step, batch in enumerate(torch.randperm(examples).split(plan.batch_size)):
            for group in optimiser.param_groups:
                group["lr"] = plan.learning_rate * plan.schedule(epoch + step / steps)
            loss, pieces = _backward(batch, pieces, loss_of, optimiser, plan)
            optimiser.step()
            total += loss * len(batch)
            workshop.progress(stage, epoch * steps + step + 1, plan.epochs * steps)
        epoch += 1
        if not total.isfinite():
            raise CannotTrain(f"{stage}: the loss grew without bound. Try a lower learning rate.")
        workshop.record_loss(f"{stage}: training", epoch, total.item() / examples)

        if validation_loss:
            network.eval()
            with torch.no_grad(), mixed_precision(plan.mixed_precision):
                losses.append(validation_loss())
            workshop.record_loss(f"{stage}: validation", epoch, losses[-1])
            if plan.patience and losses[-1] == min(losses):
                best = weights_of(network)
        if (now := time.monotonic()) >= next_checkpoint:
            workshop.checkpoints[stage] = _checkpoint(epoch, losses, best, network, optimiser)
            next_checkpoint = now + (time.monotonic() - now) / CHECKPOINT_SHARE

    if best:
        load_weights(network, best)
    network.eval()
    return losses


def weights_of(network: nn.Module, prefix: str = "") -> dict[str, NDArray[Any]]:
    return _as_arrays(network.state_dict(), prefix)


def load_weights(network: nn.Module, weights: Mapping[str, NDArray[Any]]) -> None:
    network.load_state_dict(_as_tensors(weights))


def _backward(
    batch: Tensor, pieces: int, loss_of: Callable[[Tensor], Tensor], optimiser: torch.optim.Optimizer, plan: Plan
) -> tuple[Tensor, int]:
    """The batch's gradient and loss, summed over as many pieces as the device's memory turns out to need."""
    while True:
        optimiser.zero_grad()
        total = torch.zeros((), device=device())
        try:
            for piece in batch.chunk(pieces):
                with mixed_precision(plan.mixed_precision):
                    loss = loss_of(piece) * (len(piece) / len(batch))
                loss.backward()
                total += loss.detach()
        except torch.OutOfMemoryError:
            if pieces >= len(batch):
                raise
            pieces *= 2
        else:
            return total, pieces


def _has_stalled(losses: list[float], plan: Plan) -> bool:
    return bool(plan.patience and losses and len(losses) - 1 - losses.index(min(losses)) >= plan.patience)


def _checkpoint(
    epoch: int, losses: list[float], best: dict[str, NDArray[Any]], network: nn.Module, optimiser: torch.optim.Optimizer
) -> Model:
    arrays = weights_of(network, "network.") | {f"best.{name}": array for name, array in best.items()}
    moments = optimiser.state_dict()["state"]
    for position, state in moments.items():
        arrays |= _as_arrays(state, f"optimiser.{position}.")
    return Model(arrays, {"epoch": epoch, "losses": list(losses), "parameters": list(moments)})


def _resume(
    saved: Model | None, network: nn.Module, optimiser: torch.optim.Optimizer
) -> tuple[int, list[float], dict[str, NDArray[Any]]]:
    if saved is None:
        return 0, [], {}
    load_weights(network, saved.under("network."))
    moments = {position: _as_tensors(saved.under(f"optimiser.{position}.")) for position in saved.facts["parameters"]}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return saved.facts["epoch"], list(saved.facts["losses"]), saved.under("best.")


def _as_arrays(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, NDArray[Any]]:
    return {prefix + name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def _as_tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
