"""For the scripts that write a kernel together with its right results. lit puts it on the path."""

import json


def write_launch(path, expected, lanes, *values, groups=1):
    """Writes a launch of the kernel `k`, and beside it the array that it expects.

    The first argument is the result, which starts as zeros. The others are the values, which are
    NumPy's integers.
    """
    results = path.with_suffix(".expected")
    expected.tofile(results)
    buffer = {"buffer": type_of(expected), "count": expected.size, "fill": "zero"}
    arguments = [buffer | {"expect": results.name}]
    arguments += [{"value": int(value), "type": type_of(value)} for value in values]
    shape = {"groups": [groups, 1, 1], "group_size": [lanes, 1, 1]}
    path.write_text(json.dumps({"kernel": "k", **shape, "args": arguments}))


def type_of(value):
    return f"{value.dtype.kind}{8 * value.itemsize}"
