"""Keep a class's moved attributes working, to read, to set, to construct with and to query by."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.core.exceptions import FieldDoesNotExist, ObjectDoesNotExist
from django.db import models
from django.db.models.sql import Query

from memboard_compat.moved import MOVED_FIELDS, SHOWN_AS, STORED_AS

Class = TypeVar("Class", bound=type)
Model = TypeVar("Model", bound=models.Model)


def keep_old_fields(cls: Class) -> Class:
    """Add the class's old attributes. mypy does not see them, so our own code cannot use them."""
    moved = MOVED_FIELDS[cls.__name__]
    for old, path in moved.items():
        if isinstance(getattr(cls, path, None), type):  # a nested class
            setattr(cls, old, getattr(cls, path))
        else:
            shown = SHOWN_AS.get(f"{cls.__name__}.{old}", path)
            setattr(cls, old, property(_getter(shown), _setter(path)))
    if issubclass(cls, models.Model):
        models.signals.pre_save.connect(_save_changed_run, sender=cls)
    else:
        _rename_arguments(cls, moved)
    return cls


def _rename_arguments(cls: Any, moved: dict[str, str]) -> None:
    """Let a plain class take its old argument names. A Django model does that by itself."""
    initialise = cls.__init__

    def with_old_names(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **{moved.get(name, name): kwargs[name] for name in kwargs})

    cls.__init__ = with_old_names


def _getter(path: str) -> Any:
    def get_value(value: Any) -> Any:
        for name in path.split("."):
            value = None if value is None else getattr(value, name)
        return value

    return get_value


def _setter(path: str) -> Any:
    relation, _, name = path.rpartition(".")

    def set_value(instance: Any, value: Any) -> None:
        owner = _changed_run(instance, relation) if relation else instance
        setattr(owner, name, value)

    return set_value


def _changed_run(instance: Any, relation: str) -> Any:
    """Return the run that now has the instance's old fields, and mark it to be saved with it."""
    try:
        run = getattr(instance, relation)
    except ObjectDoesNotExist:
        run = instance._meta.get_field(relation).related_model()
        setattr(instance, relation, run)
    instance._changed_run = run
    return run


def _save_changed_run(instance: Any, **kwargs: Any) -> None:
    if run := vars(instance).pop("_changed_run", None):
        run.release_id = run.release_id or instance.release_id
        run.origin = run.origin or ("published" if run.import_key else "uploaded")
        run.save()


class _OldFieldsQuery(Query):
    """Translates old field names in the method that filters, orderings, `values` and `F` use."""

    def names_to_path(self, names: Sequence[str], opts: Any, *args: Any, **kwargs: Any) -> Any:
        return super().names_to_path(_new_names(names, opts), opts, *args, **kwargs)


def _new_names(names: Sequence[str], opts: Any) -> Sequence[str]:
    if not names or opts is None:
        return names
    first, *rest = names
    moved = MOVED_FIELDS.get(opts.object_name, {})
    if path := STORED_AS.get(f"{opts.object_name}.{first}") or moved.get(first):
        first, *rest = [*path.split("."), *rest]
    try:
        related = opts.get_field(first).related_model
    except FieldDoesNotExist:
        related = None
    return [first, *_new_names(rest, related and related._meta)]


class OldFieldsQuerySet(models.QuerySet[Model]):
    def __init__(self, model: Any = None, query: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(model, query or _OldFieldsQuery(model), *args, **kwargs)
