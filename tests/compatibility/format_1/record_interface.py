"""Lists what outside programs can use of format 1. See ../README.md."""

import argparse
import ast
import dataclasses
import inspect
import json
import logging
import re
from importlib import import_module
from inspect import Parameter
from pathlib import Path

from django.contrib import admin
from django.contrib.auth import get_permission_codename
from django.urls import URLResolver, get_resolver, reverse

from memboard.cli.arguments import build_parser
from tests.compatibility import commands, introspection
from tests.compatibility.dumps import FORMAT_1
from tests.compatibility.format_1 import synthetic
from tests.support.stack import MEMBOARD, Stack, clean_environment

PACKAGES = ("leaderboard", "memboard", "submissions", "validation")
# Each variable, a value that is not its default, and where among the settings that value lands.
VARIABLES = {
    "MEMBOARD_PUBLIC_URL": ("https://board.example.com", "PUBLIC_URL"),
    "MEMBOARD_SECRET_KEY": ("0123456789" * 6, "SECRET_KEY"),
    "MEMBOARD_ALLOWED_HOSTS": ("other.example.com", "ALLOWED_HOSTS"),
    "MEMBOARD_TRUSTED_PROXIES": ("192.0.2.0/24", "TRUSTED_PROXIES"),
    "MEMBOARD_DEMO": ("false", "OFFER_DEMO"),
    "MEMBOARD_HOLD_FOR_REVIEW": ("true", "HOLD_FOR_REVIEW"),
    "DATABASE_URL": ("postgres://user:password@127.0.0.1:1/board", "DATABASES.default.NAME"),
    "REDIS_URL": ("redis://127.0.0.1:1/0", "CELERY_BROKER_URL"),
    "AWS_STORAGE_BUCKET_NAME": ("bucket", "S3.bucket"),
    "AWS_S3_ENDPOINT_URL": ("http://127.0.0.1:1", "S3.endpoint"),
    "AWS_S3_REGION_NAME": ("eu-west-1", "S3.region"),
    "AWS_ACCESS_KEY_ID": ("key", "S3.endpoint"),  # an endpoint is refused without the two keys
    "AWS_SECRET_ACCESS_KEY": ("secret", "S3.endpoint"),
    "MEMBOARD_S3_PUBLIC_URL": ("https://store.example.com", "S3.public_endpoint"),
    "MEMBOARD_EMAIL_URL": ("smtp://127.0.0.1:1", "EMAIL_PORT"),
    "MEMBOARD_EMAIL_FROM": ("board@example.com", "DEFAULT_FROM_EMAIL"),
    "MEMBOARD_MAINTAINER_EMAILS": ("maintainer@example.com", "MAINTAINER_EMAILS"),
    "MEMBOARD_PART_BYTES": ("6MiB", "PART_BYTES"),
    "MEMBOARD_RETRIES": ("7", "RETRIES"),
}
# The first three are tested by their effects. The portal sets the others for its own processes.
NOT_IN_THE_TABLE = (
    "MEMBOARD_DATA_DIR",
    "MEMBOARD_CACHE_DIR",
    "MEMBOARD_PATIENCE_SECONDS",
    "MEMBOARD_LOCAL_URL",
    "MEMBOARD_SUPERVISOR_PID",
)
SAMPLE_VALUES = {"port": "8001", "set": "run_name=first", "benchmark": "locomo"}


def defined_names(body):
    """Public names that these statements define, with whether each is a `def`."""
    names = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] = isinstance(node, ast.FunctionDef)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                for part in ast.walk(target):
                    if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                        names[part.id] = False
    return {name: is_def for name, is_def in names.items() if not name.startswith("_")}


def as_text(signature):
    """As in `a, b=, *, c=`, where `=` marks a default."""
    bare = []
    for parameter in signature.parameters.values():
        default = Parameter.empty if parameter.default is Parameter.empty else 0
        bare.append(Parameter(parameter.name, parameter.kind, default=default))
    return str(inspect.Signature(bare)).replace("=0", "=")


def is_ours(cls):
    return cls.__module__.partition(".")[0] in PACKAGES


def class_body(cls):
    tree = ast.parse(Path(inspect.getfile(cls)).read_text())
    classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    return next(node.body for node in classes if node.name == cls.__name__)


def describe_class(cls):
    bases = [base for base in reversed(cls.__mro__) if is_ours(base)]
    members = {}
    for base in bases:
        for name, is_def in defined_names(class_body(base)).items():
            if name == "Meta":
                continue
            assert introspection.has_member(cls, name), (cls, name)
            if is_def and inspect.isroutine(getattr(cls, name)) and callable(getattr(cls, name)):
                members[name] = as_text(introspection.method_signature(cls, name))
            else:
                members[name] = None
    has_own_constructor = cls.__init__.__qualname__.partition(".")[0] in {b.__name__ for b in bases}
    if dataclasses.is_dataclass(cls) or issubclass(cls, tuple) or has_own_constructor:
        members["()"] = as_text(introspection.signature_of(cls))
    return members


def describe_module(path):
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    module = import_module(name)
    names = dict.fromkeys(getattr(module, "__all__", ()), False)
    names |= defined_names(ast.parse(path.read_text()).body)
    described = {}
    for key, is_def in names.items():
        value = getattr(module, key)
        if isinstance(value, logging.Logger):
            continue
        if inspect.isclass(value) and is_ours(value):
            described[key] = describe_class(value)
        elif is_def or inspect.isfunction(value):
            described[key] = as_text(introspection.signature_of(value))
        else:
            described[key] = None
    return name, described


def python_names():
    paths = sorted(path for package in PACKAGES for path in Path(package).rglob("*.py"))
    paths = [path for path in paths if "migrations" not in path.parts and path.stem != "__main__"]
    return dict(map(describe_module, paths))


def sample_words(action):
    if action.nargs == 0:
        return action.option_strings[-1:]
    return [*action.option_strings[-1:], SAMPLE_VALUES.get(action.dest, "x")]


def command_lines(parser, words=()):
    """For each command: its flags, its shortest line, and a line with every flag."""
    actions = [action for action in parser._actions if action.dest != "help"]
    if actions and isinstance(actions[0], argparse._SubParsersAction):
        found = {}
        for name, child in actions[0].choices.items():
            found |= command_lines(child, (*words, name))
        return found
    shortest = list(words)
    longest = list(words)
    for action in actions:
        longest += sample_words(action)
        if action.required:
            shortest += sample_words(action)
    flags = [flag for action in actions for flag in action.option_strings]
    return {" ".join(words): {"flags": flags, "lines": [" ".join(shortest), " ".join(longest)]}}


def routes(patterns, namespace="", inherited=()):
    found = []
    for pattern in patterns:
        keys = [*inherited, *pattern.pattern.regex.groupindex]
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            found += routes(pattern.url_patterns, inner, keys)
        elif pattern.name:
            kwargs = {key: "submissions" if key == "app_label" else "1" for key in keys}
            name = namespace + pattern.name
            found.append({"name": name, "kwargs": kwargs, "path": reverse(name, kwargs=kwargs)})
    return found


def permissions():
    """Those of the models that the admin has. The others guard nothing."""
    names = []
    for model in admin.site._registry:
        options = model._meta
        codenames = [get_permission_codename(verb, options) for verb in options.default_permissions]
        codenames += [codename for codename, _ in options.permissions]
        names += [f"{options.app_label}.{codename}" for codename in codenames]
    return sorted(names)


def settings_and_variables(folder):
    pattern = r"`([A-Z][A-Z0-9]+_[A-Z0-9_]+)`"
    documented = set(re.findall(pattern, Path("docs/settings.md").read_text()))
    table = dict(VARIABLES)
    for number, name in enumerate(sorted(documented - {*table, *NOT_IN_THE_TABLE}), 101):
        setting = name.removeprefix("MEMBOARD_")
        if setting.startswith("LIMIT_"):
            setting = f"LIMITS.{setting.removeprefix('LIMIT_').lower()}"
        table[name] = (str(number), setting)
    given = {name: value for name, (value, _) in table.items()}
    default = introspection.settings_under(clean_environment(folder))
    changed = introspection.settings_under(clean_environment(folder, **given))
    variables = {}
    for name, (value, setting) in table.items():
        effect = introspection.look_up(changed, setting)
        assert effect not in (None, introspection.look_up(default, setting)), name
        variables[name] = {"value": value, "setting": setting, "effect": effect}
    units = {"GIB", "MIB"}
    names = {"default": sorted(default.keys() - units), "changed": sorted(changed.keys() - units)}
    return {"settings": names, "variables": variables}


def static_files(stack):
    files = [path for package in PACKAGES for path in Path(package).glob("static/*/*")]
    paths = [f"/static/{file.parent.name}/{file.name}" for file in sorted(files)]
    kinds = {}
    for path in [*paths, "/favicon.ico"]:
        response = stack.http.get(path, follow_redirects=True).raise_for_status()
        kinds[path] = response.headers["Content-Type"].partition(";")[0]
    return kinds


def record_interface(folder):
    inputs = {
        "questions.json": synthetic.LOCOMO,
        "answers.csv": synthetic.locomo_answers({0: True, 1: False}).decode(),
    }
    interface = {
        "commands": command_lines(build_parser()),
        "routes": routes(get_resolver().url_patterns),
        "permissions": permissions(),
        **settings_and_variables(folder),
        "inputs": inputs,
    }
    with Stack(folder) as stack:
        interface["static"] = static_files(stack)
        interface["api"] = introspection.api_facts(stack.http.get("/api/v1/openapi.json").json())
        places = commands.write_files(stack, folder, inputs)
        interface["outcomes"] = {
            line: commands.outcome(MEMBOARD, line, places, env=stack.env)
            for line in commands.UPLOADS + commands.OTHERS
        }
    for name, content in (("interface.json", interface), ("python.json", python_names())):
        (FORMAT_1 / name).write_text(json.dumps(content, indent=1) + "\n")
