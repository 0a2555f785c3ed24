"""One module for each node, in folders that match the palette. Declaring a node is all that registers it."""

import importlib
import pkgutil


def load_nodes() -> None:
    """Imports each folder's modules, but not its sub-packages, which hold what nodes import when first used."""
    for group in pkgutil.iter_modules(__path__, f"{__name__}."):
        if group.ispkg:
            for module in pkgutil.iter_modules(importlib.import_module(group.name).__path__, f"{group.name}."):
                if not module.ispkg:
                    importlib.import_module(module.name)
