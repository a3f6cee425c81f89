"""Typed parameters: a component's dataclass fields, validated without building it."""

import dataclasses
import functools
import typing
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec

from zoo.base.errors import ZooError, unknown

T = TypeVar("T")

Count = Annotated[int, msgspec.Meta(ge=1)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


def param(default: T, meaning: str) -> T:
    """Declares a component's parameter, with the meaning that `zoo show` prints.

    Args:
        default: its default. A list or dictionary is copied for each instance.
        meaning: a few words.

    Returns:
        A dataclass field.

    Example:
        ```python
        from dataclasses import dataclass

        @dataclass
        class Hold:
            hours: zoo.Positive = zoo.param(6.0, "how long to hold an estimate")
        ```
    """
    metadata = {"meaning": meaning}
    if isinstance(default, dict | list):
        return typing.cast(T, dataclasses.field(default_factory=default.copy, metadata=metadata))
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    required: bool
    default: Any
    meaning: str

    def accept(self, value: Any) -> Any:
        """The value as plain data of the declared type."""
        try:
            value = msgspec.to_builtins(value, enc_hook=_plain)
            return msgspec.to_builtins(msgspec.convert(value, self.type, strict=False))
        except msgspec.ValidationError as error:
            choices = typing.get_args(self.type)
            if typing.get_origin(self.type) is typing.Literal:
                raise ZooError(unknown(self.name, value, map(str, choices))) from error
            raise ZooError(f"'{self.name}' cannot be {value!r}: {error}") from error


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and paths, as a notebook may pass them."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


@functools.cache
def parameters_of(cls: type) -> dict[str, Parameter]:
    if not dataclasses.is_dataclass(cls):
        return {}
    hints = typing.get_type_hints(cls, include_extras=True)
    # A subclass that only changes a default keeps its parent's explanation.
    meanings = {
        field.name: field.metadata["meaning"]
        for base in reversed(cls.__mro__)
        if dataclasses.is_dataclass(base)
        for field in dataclasses.fields(base)
        if "meaning" in field.metadata
    }
    found = {}
    for field in dataclasses.fields(cls):
        factory = field.default_factory
        default = field.default if factory is dataclasses.MISSING else factory()
        required = default is dataclasses.MISSING
        if field.init:
            found[field.name] = Parameter(
                field.name,
                hints[field.name],
                required,
                None if required else msgspec.to_builtins(default),
                meanings.get(field.name, ""),
            )
    return found


def complete(cls: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter of `cls` as plain data: the given ones checked, the rest defaults."""
    parameters = parameters_of(cls)
    if strange := [name for name in given if name not in parameters]:
        raise ZooError(unknown("parameter", strange[0], parameters))
    for name, parameter in parameters.items():
        if parameter.required and name not in given:
            raise ZooError(f"the parameter '{name}' is required")
    return {
        name: parameter.accept(given[name]) if name in given else parameter.default
        for name, parameter in parameters.items()
    }
