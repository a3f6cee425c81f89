"""The API reference: complete, true to the signatures, and with examples that work."""

import ast
import inspect
import pkgutil
import re
import textwrap
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import zoo
from helpers import ROOT, cloud, storms_table

PAGES = "\n".join(page.read_text() for page in sorted(ROOT.glob("docs/reference/*.md")))
# An example that calls one of these needs the network, a history, or the reader's own files.
NOT_RUN = {
    *("estimate", "Live", "watch", "fetch_storm", "active_storms", "download", "Download", "score"),
    *("run", "dry_run", "demo", "run_repeatedly", "run_across_corpora", "tune", "repeat"),
    *("runs", "compare_runs", "report", "promote", "ui", "tracking_uri"),
}


def documented():
    """Each object that the pages show, by its address, with the class that it belongs to."""
    for address, listed in re.findall(r"(?m)^::: (\S+)(?:\n.*\n +members: \[(.*)\])?", PAGES):
        yield address, (owner := pkgutil.resolve_name(address)), None
        if re.search(rf"::: {address}\n +options", PAGES):
            names = re.findall(r"\w+", listed)
        else:
            home = getattr(owner, "__module__", owner.__name__)
            names = [
                name
                for name, each in vars(owner).items()
                if not name.startswith("_") and getattr(each, "__module__", None) == home
            ]
        for name in names:
            if inspect.isfunction(inspect.unwrap(member := getattr(owner, name))):
                yield f"{address}.{name}", member, owner if inspect.isclass(owner) else None


def section(thing, title):
    found = re.search(rf"(?m)^{title}:\n((?:    .*\n|\n)+)", (inspect.getdoc(thing) or "") + "\n")
    return textwrap.dedent(found[1]) if found else ""


def example(thing):
    return "".join(re.findall(r"(?s)```python\n(.*?)```", section(thing, "Example")))


def faults_of(thing, owner):
    is_class = inspect.isclass(thing)
    function = inspect.unwrap(thing.__init__ if is_class else thing)
    signature = inspect.signature(function)
    wanted = [name for name in signature.parameters if name != "self"]
    if (given := re.findall(r"(?m)^\**(\w+):", section(thing, "Args"))) != wanted:
        yield f"its Args are {given}, and not {wanted}"
    if signature.return_annotation and not section(thing, "(?:Returns|Yields)"):
        yield "it has no Returns"
    for error in set(re.findall(r"raise (ZooError|Unusable)\(", inspect.getsource(function))):
        if error not in section(thing, "Raises"):
            yield f"its Raises lacks {error}"
    if not re.search(rf"\b{thing.__name__}\b", example(thing) + example(owner)):
        yield "no example shows it"


def has_signature_to_document(thing):
    if inspect.isclass(thing):
        return thing in (zoo.Live, zoo.Registry, zoo.Timeline)  # the others are data or protocols
    return not inspect.ismodule(thing)


def test_every_public_name_is_in_the_reference():
    assert [name for name in zoo.__all__ if not re.search(rf"zoo\.{name}\b", PAGES)] == []


def test_every_function_has_its_arguments_result_errors_and_an_example():
    checked = [entry for entry in documented() if has_signature_to_document(entry[1])]
    assert len(checked) > 100
    assert [f"{name}: {fault}" for name, *entry in checked for fault in faults_of(*entry)] == []


EXAMPLES = {name: example(thing) for name, thing, _ in documented() if example(thing)}
EXAMPLES["pages"] = "".join(re.findall(r"(?ms)^```python\n(.*?)^```", PAGES))


def calls_in(code):
    """Each call of a name in the package, with that name."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and re.fullmatch(r"zoo\.[\w.]+", ast.unparse(node.func)):
            yield ast.unparse(node.func).removeprefix("zoo."), node


def test_examples_fit_the_signatures():
    calls = [(place, *call) for place, code in EXAMPLES.items() for call in calls_in(code)]
    assert len(calls) > 100
    for place, name, call in calls:
        signature = inspect.signature(pkgutil.resolve_name(f"zoo:{name}"))
        try:
            signature.bind(*call.args, **{each.arg: each.value for each in call.keywords})
        except TypeError as error:
            pytest.fail(f"{place}: {ast.unparse(call)}: {error}")


def write_the_files_that_examples_name():
    storms_table(1, 4).to_csv("track.csv", index=False)
    Path("calibration.csv").write_text("grey,kelvin\n0,310\n255,180\n")
    Image.fromarray(np.uint8(cloud() - 100)).save("storm.png")
    with netCDF4.Dataset("storm.nc", "w") as file:
        file.createDimension("time", 1)
        file.createVariable("time", "f8", "time").units = "hours since 2021-08-29"
        file.createVariable("irwin", "f4", "time")[:] = 280
        file.createVariable("name", str, "time")[0] = "IDA"


def test_examples_run_and_print_what_they_say(capsys):
    write_the_files_that_examples_name()
    for place, code in EXAMPLES.items():
        if not NOT_RUN & {name for name, _ in calls_in(code)}:
            names = {"Path": Path, "np": np, "pd": pd, "zoo": zoo, "__name__": __name__}
            exec(compile(code, place, "exec"), names)
            said = re.findall(r"(?m)print\(.*\)  # (.*)$", code)
            assert capsys.readouterr().out.splitlines() == said, place
