"""Imports Graphiti's parts without the SDKs of providers that Daybook never asks it to use.

Its packages import OpenAI's and Neo4j's as they open, which takes longer than all the rest of a terminal command.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def defer(name: str, *light: str) -> None:
    """Put off a package's `__init__` until a name is wanted that is neither a module of it nor in a `light` one."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)
    parent, _, own = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own, package)

    def find(wanted: str) -> Any:
        if find_spec(f"{name}.{wanted}"):
            return import_module(f"{name}.{wanted}")
        for module in light:
            if found := getattr(import_module(f"{name}.{module}"), wanted, None):
                return found
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, wanted)

    vars(package)["__getattr__"] = find
