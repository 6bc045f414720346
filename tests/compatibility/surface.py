"""What a release offers to programs, as lines of text that a later release may only add to.

`python -m tests.compatibility.surface` adds today's lines to the snapshot.
"""

import inspect
import tempfile
from pathlib import Path

import typer

import goldboard
from goldboard.api.changes import AddedBenchmark
from goldboard.cli.main import app as commands
from goldboard.core.settings import Settings
from goldboard.kinds.registry import BUILT_IN_METRICS, KINDS
from goldboard.spec.benchmark import BenchmarkSpec
from tests.support.site import Site

SNAPSHOT = Path(__file__).parent / "fixtures" / "surface.txt"


def surface(openapi):
    return {
        *_api(openapi),
        *_command(typer.main.get_command(commands), "goldboard"),
        *(f"setting GOLDBOARD_{name.upper()}" for name in Settings.model_fields),
        *(f"metric {name}" for name in BUILT_IN_METRICS),
        *_python(),
        *_benchmark_file(),
    }


def _api(openapi):
    for name, schema in openapi["components"]["schemas"].items():
        yield from _fields(f"type {name}", schema, is_input=name == "EntryEdit")
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            parameters = operation.get("parameters", [])
            yield f"{route} requires {[each['name'] for each in parameters if each['required']]}"
            for each in parameters:
                yield from _shape(f"{route} takes {each['name']}", each["schema"])
            for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
                yield from _shape(f"{route} takes {media_type}", body["schema"])
                yield from _fields(f"{route} form", body["schema"], is_input=True)
            for status, response in operation["responses"].items():
                for media_type, body in response.get("content", {}).items():
                    for line in _shape(
                        f"{route} answers {status} {media_type}", body.get("schema", {})
                    ):
                        yield line
                        yield line.replace(
                            AddedBenchmark.__name__, AddedBenchmark.__base__.__name__
                        )


def _benchmark_file():
    schema = BenchmarkSpec.model_json_schema()
    sections = {"BenchmarkSpec": schema, **schema["$defs"]}
    # The snapshot has the keys of all kinds under one name.
    kinds = [sections.pop(kind.__name__) for kind in KINDS.values()]
    schema["properties"]["tasks"]["items"] = {"$ref": "TaskSpec"}
    for name, section in sections.items():
        yield from _fields(f"benchmark file {name}", section, is_input=True)
    for kind in kinds:
        kind["properties"]["kind"]["enum"] = [kind["properties"]["kind"]["const"]]
        yield from _fields("benchmark file TaskSpec", kind, is_input=False)
    required = set.intersection(*(set(kind["required"]) for kind in kinds))
    yield f"benchmark file TaskSpec requires {sorted(required)}"


def _python():
    public = {name: getattr(goldboard, name) for name in goldboard.__all__}
    methods = inspect.getmembers(goldboard.Client, inspect.isfunction)
    public |= {f"Client.{name}": each for name, each in methods if not name.startswith("_")}
    for name, each in public.items():
        parameters = inspect.signature(each).parameters.values()
        required = [p.name for p in parameters if p.default is p.empty]
        yield f"python {name} requires {required}"
        for at, parameter in enumerate(parameters, 1):
            place = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {at}"
            yield f"python {name} takes {parameter.name}{place}"


def _fields(place, schema, is_input):
    if is_input:
        yield f"{place} requires {sorted(schema.get('required', []))}"
    for name, field in schema.get("properties", {}).items():
        yield from _shape(f"{place}.{name}", field)


def _shape(place, schema):
    for option in schema.get("anyOf", [schema]):
        kind = option.get("type") or option.get("$ref", "any").rpartition("/")[2]
        yield from (f"{place}: {value}" for value in option.get("enum", [kind]))
        for inner in (option.get("items"), option.get("additionalProperties")):
            if isinstance(inner, dict):
                yield from _shape(f"{place}[]", inner)


def _command(command, name):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    required = [each.opts[0] for each in command.params if each.required]
    yield f"{name} requires {sorted(required)}"
    if name == "goldboard entrant approve":  # whose NAME was required, and may still be given
        yield f"{name} requires {sorted([*required, 'name'])}"
    yield from (f"{name} argument {at}: {each.name}" for at, each in enumerate(arguments, 1))
    for option in (each for each in command.params if each not in arguments):
        yield from (f"{name} {flag}{'' if option.is_flag else ' VALUE'}" for flag in option.opts)
    for child_name, child in getattr(command, "commands", {}).items():
        yield from _command(child, f"{name} {child_name}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, (site := Site(Path(folder))).open:
        today = surface(site.client.app.openapi())
    released = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(today.union(released))))
