import dataclasses
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest
from support import PROGRAMS, ROOT

import warpool

torch = pytest.importorskip("torch")
nn = torch.nn


class Calling(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def brief(jobs):
    return [(job["name"], job["op"], job["shape"], job["weight"]) for job in jobs]


def network():
    same = nn.MaxPool2d(3, 1, 1)
    return nn.Sequential(
        nn.AvgPool2d(2),
        nn.Conv2d(3, 8, 1),
        nn.BatchNorm2d(8, momentum=None),
        same,
        nn.ReLU(True),
        same,
        nn.AdaptiveAvgPool2d(1),
    )


def test_a_forward_pass_gives_weighted_jobs_in_order():
    jobs = warpool.jobs_of(network(), torch.empty(2, 3, 16, 12))
    assert brief(jobs) == [
        ("0", "avg_pool2d", [2, 3, 16, 12], 1),
        ("3", "max_pool2d", [2, 8, 8, 6], 2),
        ("6", "adaptive_avg_pool2d", [2, 8, 8, 6], 1),
    ]
    window = {
        "kernel_size": [3, 3],
        "stride": [1, 1],
        "padding": [1, 1],
        "dilation": [1, 1],
        "ceil_mode": False,
    }
    assert jobs[1].items() >= (window | {"dtype": "float32", "index_dtype": "int64"}).items()


def test_a_training_step_adds_the_backwards_that_it_needs():
    jobs = warpool.jobs_of(network(), torch.empty(2, 3, 16, 12), backward=True)
    assert brief(jobs[3:]) == [
        ("6 backward", "adaptive_avg_pool2d_backward", [2, 8, 8, 6], 1),
        ("3 backward", "max_pool2d_backward", [2, 8, 8, 6], 2),
    ]


def test_the_model_is_left_as_it_was():
    model = network()
    before = {name: value.clone() for name, value in model.state_dict().items()}
    warpool.jobs_of(model, torch.randn(2, 3, 16, 12), backward=True)
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert all(each.grad is None for each in model.parameters())
    assert not model[3]._forward_hooks


def test_a_huge_input_costs_no_memory():
    x = torch.empty(1, 3, 2**20, 2**20, device="meta")
    with torch.inference_mode():
        assert warpool.jobs_of(network(), x, backward=True)[-1]["shape"] == [1, 8, 2**19, 2**19]


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        (nn.MaxPool1d(3, 2), (2, 3, 9)),
        (nn.MaxPool2d((3, 2), ceil_mode=True, dilation=2), (3, 9, 9)),
        (nn.MaxPool3d(2), (1, 2, 4, 5, 6)),
        (nn.AvgPool2d(3, 2, 1, count_include_pad=False), (1, 2, 9, 9)),
        (nn.AvgPool3d(2, divisor_override=3), (1, 2, 4, 5, 6)),
        (nn.AdaptiveAvgPool2d((None, 2)), (1, 2, 5, 7)),
        (nn.AdaptiveAvgPool2d(1), (2, 5, 7)),
        (nn.AdaptiveAvgPool3d(1), (1, 2, 3, 5, 7)),
        (nn.AdaptiveAvgPool3d(2), (1, 2, 3, 5, 7)),
        (nn.AdaptiveMaxPool2d(3), (1, 2, 5, 7)),
        (nn.AdaptiveMaxPool3d(2), (1, 2, 3, 5, 7)),
        (Calling(lambda x: x.mean((2, 3))), (2, 3, 5, 7)),
        (Calling(lambda x: x.flatten(2).mean(-1)), (2, 3, 5, 7)),
        (Calling(lambda x: x.mean(3).mean(2)), (2, 3, 5, 7)),
    ],
    ids=str,
)
def test_the_jobs_compute_what_the_layer_does(device, layer, shape):
    x = torch.randn(shape, requires_grad=True)
    y = layer(x)
    y.backward(y.detach())
    forward, backward = warpool.jobs_of(layer, x, backward=True)
    outputs = device.run(forward, x.detach().view(forward["shape"])).outputs
    torch.testing.assert_close(outputs[0].view(y.shape), y)
    torch.testing.assert_close(device.run(backward, *outputs).outputs[0].view(shape), x.grad)


def test_channels_last_reaches_the_max_pool():
    x = torch.empty(2, 8, 5, 7, dtype=torch.float16).to(memory_format=torch.channels_last)
    model = nn.Sequential(nn.Conv2d(8, 8, 1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)).half()
    forward, backward = warpool.jobs_of(model, x, backward=True)
    for job in (forward, backward):
        assert (job["data_format"], job["shape"], job["dtype"]) == ("NHWC", [2, 5, 7, 8], "float16")


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Converting a tensor")
@pytest.mark.parametrize("convert", [lambda model, _: torch.jit.script(model), torch.jit.trace])
def test_a_scripted_model_gives_the_same_jobs(convert):
    model, x = nn.Sequential(nn.Conv2d(3, 8, 1), nn.BatchNorm2d(8), nn.MaxPool2d(2)), torch.empty(2, 3, 8, 8)
    plain, scripted = (warpool.jobs_of(each, x, backward=True) for each in (model, convert(model, x)))
    assert [job | {"name": ""} for job in scripted] == [job | {"name": ""} for job in plain]


def test_other_means_are_no_pools():
    assert (
        warpool.jobs_of(Calling(lambda x: x.mean(1) + x.mean() + x.mean(-1).sum()), torch.empty(2, 3, 5, 7))
        == []
    )


@pytest.mark.parametrize(
    ("layer", "dtype", "words"),
    [
        (nn.FractionalMaxPool2d(2, 3), torch.float32, "fractional_max_pool2d"),
        (nn.MaxPool2d(2), torch.float64, "float64"),
        (Calling(lambda x: x.permute(0, 2, 3, 1).mean((1, 2))), torch.float32, "channels last"),
    ],
)
def test_a_call_that_no_job_expresses_is_named(layer, dtype, words):
    model = nn.Sequential()
    model.add_module("odd", layer)
    with pytest.warns(UserWarning, match=f"odd .*{words}"):
        assert warpool.jobs_of(model, torch.empty(1, 2, 8, 8, dtype=dtype)) == []


def test_a_model_without_shapes_is_refused():
    with pytest.raises(warpool.InvalidArgument, match="lazy"):
        warpool.jobs_of(nn.LazyConv2d(8, 1), torch.empty(1, 2, 4, 4))


def test_a_model_that_reads_its_values_is_refused():
    with pytest.raises(warpool.InvalidArgument, match="meta tensors"):
        warpool.jobs_of(Calling(lambda x: x if x.sum() > 0 else -x), torch.empty(2, 2))


def test_outputs_in_a_dataclass_have_gradients():
    output = dataclasses.make_dataclass("Output", ["maps"])
    model = Calling(lambda x: (x.sum(), output([nn.functional.max_pool2d(x, 2)])))
    jobs = warpool.jobs_of(model, torch.empty(1, 2, 4, 4), backward=True)
    assert [job["op"] for job in jobs] == ["max_pool2d", "max_pool2d_backward"]


@pytest.mark.parametrize(
    ("inputs", "words"),
    [([torch.empty(1, 5, 8, 8)], "^1 fails: .*channel"), ([(1, 3, 8, 8)], r"inputs \(tuple\)"), ([], "none")],
)
def test_inputs_that_do_not_suit_the_model_are_named(inputs, words):
    with pytest.raises(warpool.InvalidArgument, match=words):
        warpool.jobs_of(network(), *inputs)


def test_a_model_that_cannot_be_copied_is_refused():
    model = network()
    model.lock = threading.Lock()
    with pytest.raises(warpool.InvalidArgument, match=r"cannot be copied: .*lock"):
        warpool.jobs_of(model, torch.empty(1, 3, 8, 8))


def test_the_readme_goes_from_a_model_to_a_report(tmp_path, monkeypatch):
    readme = (ROOT / "README.md").read_text()
    program, command = (re.search(f"```{kind}\n(.*?)```", readme, re.DOTALL)[1] for kind in ("py", "bash"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=os.pathsep)
    exec(program, {})
    subprocess.run(command, shell=True, check=True)
    report = Path("model.html").read_text()
    assert '"max_pool2d"' in report and '"max_pool2d_backward"' in report
