from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from ml.devices import in_batches
from ml.fitting import Plan, fit, weights_of
from ml.stored import Model
from ml.training import CannotTrain, Workshop

PLAN = Plan(epochs=6, batch_size=8, learning_rate=0.05, seed=1, mixed_precision=False)
INPUTS = torch.randn(40, 3, generator=torch.Generator().manual_seed(0))
TARGETS = INPUTS @ torch.tensor([[1.0], [-2.0], [0.5]])


class Killed(Exception):
    pass


class StoredCheckpoints(dict):
    def __setitem__(self, stage, state):
        super().__setitem__(stage, Model.from_bytes(state.to_bytes()))


def trained(tmp_path, plan=PLAN, dropout=0.2, largest_batch=8, validation_loss=None, **lent):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(3, 8), nn.Dropout(dropout), nn.Linear(8, 1))

    def loss_of(batch):
        if len(batch) > largest_batch:
            raise torch.OutOfMemoryError
        return nn.functional.mse_loss(network(INPUTS[batch]), TARGETS[batch])

    workshop = Workshop(None, None, tmp_path, **lent)
    fit("Line", network, loss_of, examples=40, plan=plan, workshop=workshop, validation_loss=validation_loss)
    return weights_of(network)


def assert_same(first, second):
    for name in first:
        np.testing.assert_allclose(first[name], second[name], atol=1e-5)


def test_the_loss_falls_and_is_recorded(tmp_path):
    curve = []
    trained(tmp_path, record_loss=lambda name, epoch, loss: curve.append(loss))
    assert len(curve) == PLAN.epochs
    assert curve[-1] < curve[0] / 4


def test_a_resumed_training_ends_as_an_unbroken_one(tmp_path):
    def die_in_the_third_epoch(step, done, total):
        if done == 12:
            raise Killed

    checkpoints, steps = StoredCheckpoints(), []
    with pytest.raises(Killed):
        trained(tmp_path, checkpoints=checkpoints, progress=die_in_the_third_epoch)
    resumed = trained(tmp_path, checkpoints=checkpoints, progress=lambda step, done, total: steps.append(done))
    assert steps[0] > 1
    assert_same(resumed, trained(tmp_path))


def test_patience_keeps_the_best_epoch(tmp_path):
    losses = iter([3.0, 1.0, 2.0, 2.0])
    stopped = trained(tmp_path, replace(PLAN, patience=2), validation_loss=losses.__next__)
    assert_same(stopped, trained(tmp_path, replace(PLAN, epochs=2)))


def test_too_little_memory_changes_no_result(tmp_path):
    assert_same(trained(tmp_path, dropout=0, largest_batch=3), trained(tmp_path, dropout=0))


def test_a_runaway_loss_is_refused(tmp_path):
    with pytest.raises(CannotTrain, match="lower learning rate"):
        trained(tmp_path, replace(PLAN, learning_rate=1e20))


def test_batches_shrink_until_they_fit():
    def compute(items):
        if len(items) > 3:
            raise torch.OutOfMemoryError
        return list(items)

    assert in_batches(compute, range(5), on_cpu=8, on_gpu=8) == [[0, 1], [2, 3], [4]]
