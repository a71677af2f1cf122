"""Reading signatures, members, settings and the API's schema, alike when recording and testing."""

import inspect
import json
import subprocess
import sys
from inspect import Parameter

PRINT_SETTINGS = """
import dataclasses, json
from memboard import settings
def plain(value):
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else str(value)
names = [name for name in dir(settings) if name.isupper() and not name.startswith("_")]
print(json.dumps({name: getattr(settings, name) for name in names}, default=plain))
"""
FIELD_TABLES = ("__annotations__", "__pydantic_fields__", "base_fields")


def _states_its_arguments(function):
    if not inspect.isfunction(function):
        return False
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    return all(parameter.kind != Parameter.VAR_POSITIONAL for parameter in parameters)


def signature_of(target, owner=None):
    """As its caller sees it: through decorators that pass everything on, and without `self`."""
    if inspect.isclass(target) or inspect.ismethod(target):
        return inspect.signature(target)
    unwrapped = inspect.unwrap(target, stop=_states_its_arguments)
    signature = inspect.signature(unwrapped, follow_wrapped=False)
    parameters = list(signature.parameters.values())
    if owner and parameters[0].kind != Parameter.VAR_POSITIONAL:
        return signature.replace(parameters=parameters[1:])
    return signature


def method_signature(cls, name):
    is_static = isinstance(inspect.getattr_static(cls, name), staticmethod)
    return signature_of(getattr(cls, name), None if is_static else cls)


def has_member(cls, name):
    """A dataclass's, a schema's or a form's field is not always an attribute of its class."""
    if hasattr(cls, name):
        return True
    if hasattr(cls, "_meta") and hasattr(cls, "DoesNotExist"):
        return False
    return any(name in getattr(base, table, ()) for base in cls.__mro__ for table in FIELD_TABLES)


def settings_under(environment):
    done = subprocess.run(
        [sys.executable, "-c", PRINT_SETTINGS], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def look_up(settings, path):
    """None if the dotted path leads nowhere."""
    value = settings
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def api_facts(document):
    """An OpenAPI document as lines, and among them those that a caller must send."""
    offered = set()
    required = set()

    def add_keys(schema, where, is_sent):
        if "$ref" in schema:
            schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        for key, child in schema.get("properties", {}).items():
            offered.add(f"{where}.{key}")
            if is_sent and key in schema.get("required", ()):
                required.add(f"{where}.{key}")
            add_keys(child, f"{where}.{key}", is_sent)
        for option in schema.get("anyOf", []) + schema.get("allOf", []):
            add_keys(option, where, is_sent)
        if "items" in schema:
            add_keys(schema["items"], f"{where}[]", is_sent)

    def add_content(message, where, is_sent):
        for content in message.get("content", {}).values():
            add_keys(content["schema"], where, is_sent)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                line = f"{route} {parameter['in']} {parameter['name']}"
                offered.add(line)
                if parameter.get("required"):
                    required.add(line)
            add_content(operation.get("requestBody", {}), f"{route} body", is_sent=True)
            for status, response in operation["responses"].items():
                offered.add(f"{route} {status}")
                add_content(response, f"{route} {status} ", is_sent=False)
    return {"offered": sorted(offered), "required": sorted(required)}
