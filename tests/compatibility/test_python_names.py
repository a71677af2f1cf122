"""Each release's public names, under their old import paths and with their old arguments."""

import inspect
import json
import re
from importlib import import_module
from inspect import Parameter
from itertools import takewhile

import pytest

from tests.compatibility.answers import assert_none
from tests.compatibility.dumps import COMMITS
from tests.compatibility.introspection import has_member, method_signature, signature_of


def old_calls(recorded):
    """The longest and the shortest call, by position and by keyword. Each value is its own name."""
    words = re.findall(r"[*\w=]+", recorded)
    positional = list(takewhile(lambda word: not word.startswith("*"), words))
    keyword_only = [word for word in words[len(positional) :] if not word.startswith("*")]
    required_arguments = [word for word in positional if not word.endswith("=")]
    required_keywords = [word for word in keyword_only if not word.endswith("=")]
    arguments = list(by_name(positional))
    yield arguments, by_name(keyword_only)
    yield [], by_name(positional + keyword_only)
    yield required_arguments, by_name(required_keywords)
    if re.search(r"[( ]\*\w", recorded):
        yield [*arguments, "any_other_argument"], by_name(keyword_only)
    if "**" in recorded:
        yield arguments, by_name([*keyword_only, "any_other_keyword"])


def by_name(words):
    return {word.rstrip("="): word.rstrip("=") for word in words}


def call_problems(where, recorded, signature):
    for arguments, keywords in old_calls(recorded):
        try:
            bound = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            return [f"{where}{recorded}: {error}"]
        for name, value in bound.items():
            is_named = signature.parameters[name].kind == Parameter.POSITIONAL_OR_KEYWORD
            if is_named and value not in (name, "any_other_argument"):
                return [f"{where}{recorded}: {name} has taken the position of {value}"]
    return []


def class_problems(where, cls, members):
    if not inspect.isclass(cls):
        return [f"{where} is no longer a class"]
    lines = []
    for name, recorded in members.items():
        if name == "()":
            lines += call_problems(where, recorded, signature_of(cls))
        elif not has_member(cls, name):
            lines.append(f"{where}.{name} is gone")
        elif recorded and not callable(getattr(cls, name, None)):
            lines.append(f"{where}.{name} is no longer a method")
        elif recorded:
            lines += call_problems(f"{where}.{name}", recorded, method_signature(cls, name))
    return lines


def name_problems(module, name, recorded):
    where = f"{module.__name__}.{name}"
    try:
        value = getattr(module, name)
    except (AttributeError, ImportError):
        return [f"{where} is gone"]
    if isinstance(recorded, dict):
        return class_problems(where, value, recorded)
    if recorded is None:
        return []
    if not callable(value):
        return [f"{where} is no longer a function"]
    return call_problems(where, recorded, signature_of(value))


@pytest.mark.parametrize("released", COMMITS, ids=COMMITS.get)
def test_every_public_name_is_at_its_old_path_and_takes_its_old_arguments(released):
    lines = []
    for path, names in json.loads((released / "python.json").read_text()).items():
        try:
            module = import_module(path)
        except ImportError as error:
            lines.append(f"{path} ({error}), with: {', '.join(names)}")
            continue
        for name, recorded in names.items():
            lines += name_problems(module, name, recorded)
    assert_none(lines)
