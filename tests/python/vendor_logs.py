"""Writes the messages in which the vendor's planners log a plan's tiling."""

import re

TYPES = {
    "max_pool3d": "MaxPool3DWithArgmaxV2",
    "max_pool2d": "MaxPoolWithArgmaxV3",
    "max_pool3d_backward": "MaxPool3DGradWithArgmax",
    "max_pool2d_backward": "MaxPoolGradWithArgmaxV3",
}
BYTES = {"float32": 4, "float16": 2, "bfloat16": 2}


def prefix(name, process=41, thread=41):
    time = "2026-08-03-10:11:12.123.456"
    return f"[INFO] OP({process},python3):{time} [tiling.cpp:88][Dump][{thread}] OpName:[{name}] "


def _split(tiling):
    """The fields before the first cut, and the others."""
    names = list(tiling)
    first = next(i for i, name in enumerate(names) if name.endswith("Inner"))
    return {name: tiling[name] for name in names[:first]}, {name: tiling[name] for name in names[first:]}


def _line(fields, joint=" "):
    return joint.join(f"{name}:{value}" for name, value in fields.items())


def _lines(group, fields):
    return "\n".join(f"{group}{name}: {value}" for name, value in fields.items())


def _device(plan):
    value_bytes = BYTES[plan["inputs"][0]["dtype"]]
    return {"inputBytes": value_bytes, "indexBytes": 4, "totalCoreNum": plan["cores"]}


def _in_braces(plan, tiling):
    base, split = _split(tiling)
    kind = TYPES[plan["op"]] + plan["strategy"].capitalize()
    second = kind if plan["op"] == "max_pool3d" else "MaxPoolWithArgmaxV3Nhwc"
    return [
        f"{kind}BaseInfo {{{_line(base | _device(plan), ', ')} }}",
        f"{second}SplitInfo {{ {_line(split, ', ')} }}",
    ]


def _transposed(_, tiling):
    axes = "".join(f"{x}Out[{{{x}OutputInner}}/{{{x}OutputTail}}/{{{x}OutputOuter}}], " for x in "dhw")
    text = (
        "NcTranspose tiling: ncInner={ncInner}, ncTail={ncTail}, ncOuter={ncOuter}, " + axes + "usedCore="
        "{usedCoreNum}, normalProc={normalCoreProcessNum}, tailProc={tailCoreProcessNum}, isPad={isPad}, "
        "buf[input={inputBufferSize} trans={transBufferSize} max={maxValueBufferSize} "
        "argmax={argmaxBufferSize} index={deltaIndexBufferSize} total=1] availableUb=253952"
    )
    return [text.format(**tiling)]


def _copy(_, tiling):
    values = list(tiling.values())
    job = {"ncTotal": values[9], "inputShape": values[:3], "outShape": values[3:6], "pad": values[6:9]}
    return [_lines("", job), _lines("", dict(list(tiling.items())[10:]))]


def _backward(plan, tiling):
    tiling = {name: value for name, value in tiling.items() if not re.match("tilingKey|isPad|input", name)}
    if plan["strategy"] == "ksize_one":
        return [_lines("", tiling)]
    geometry, split = _split(tiling)
    names = {"hX": "hOutput", "wX": "wOutput", "hGrad": "hArgmax", "wGrad": "wArgmax", "hKernel": "hKernel"}
    job = _lines("inputData.", {name: geometry[field] for name, field in names.items()})
    messages = [job, job] if plan["op"] == "max_pool2d_backward" else []
    if plan["strategy"] == "scalar":
        return [*messages, "MaxPoolGradWithArgmaxV3ScalarTilingInfo " + _line(split, ", ")]
    base = _device(plan) | {name: split.pop(name) for name in list(split) if "ProBatch" in name}
    if plan["strategy"] == "nhwc":
        messages += [_lines("splitData.", split | {"gradBufferSize": size}) for size in (7, 5)]
    return [*messages, _lines("baseData.", base), _lines("splitData.", {"isCheckRange": 1} | split)]


def messages_of(plan, **changes):
    tiling = {**plan["tiling"], **changes}
    if plan["op"].endswith("backward"):
        return _backward(plan, tiling)
    writers = {"gather": _in_braces, "nhwc": _in_braces, "nc_transpose": _transposed, "ksize_one": _copy}
    if plan["strategy"] in writers:
        return writers[plan["strategy"]](plan, tiling)
    omitted = ("dD", "dH", "dW") if plan["strategy"] == "big_kernel" else ()
    return [_line({name: value for name, value in tiling.items() if name not in omitted})]


def log_of(plan, head=None, **changes):
    head = prefix(TYPES[plan["op"]]) if head is None else head
    return "".join(f"{head}{message}\n" for message in messages_of(plan, **changes))
