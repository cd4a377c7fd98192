"""Finding things that are declared once, anywhere in a package, by their names."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def declared_in(package: ModuleType, kind: type[T]) -> list[T]:
    """Every instance of `kind` at the top level of a module of the package."""
    names = [f"{package.__name__}.{module.name}" for module in iter_modules(package.__path__)]
    values = [value for name in names for value in vars(import_module(name)).values()]
    return list({id(value): value for value in values if isinstance(value, kind)}.values())


def look_up(name: str, known: Mapping[str, T], what: str) -> T:
    """The entry of that name, or an error that suggests the nearest names."""
    if name not in known:
        nearest = ", ".join(get_close_matches(str(name), list(known), cutoff=0))
        raise ValueError(f"There is no {what} called {name!r}. The nearest names: {nearest}.")
    return known[name]
