import pytest
import torch

from ml.tags.default.ridge import Sums


@pytest.mark.parametrize("landmarks", [5, 12])
def test_leaving_an_example_out_equals_fitting_without_it(landmarks):
    torch.manual_seed(0)
    points, targets = torch.randn(12, 4), torch.randn(12, 3)
    likeness = (-torch.cdist(points, points[:landmarks]).square() / 8).exp()

    def fitted(rows):
        sums = Sums(likeness[:landmarks], 3)
        for batch in torch.tensor(rows).split(5):
            sums.add(likeness[batch], targets[batch])
        return sums.regression()

    whole = fitted(list(range(12)))
    in_closed_form = whole.predict_left_out(likeness @ whole.projection, targets, 0.7, slice(None))
    refitted = [likeness[row] @ fitted([*range(row), *range(row + 1, 12)]).weights(0.7) for row in range(12)]
    torch.testing.assert_close(in_closed_form, torch.stack(refitted), atol=1e-4, rtol=0)
