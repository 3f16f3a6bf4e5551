"""Importing our modules from one file of compiled code, for a quicker start.

A search loads over seventy small modules, and finding and opening each takes a tenth of its time.
An unpacked program never changes, so the modules that a command needed can be kept together.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

# By a module's name: the path of its source, and its code as `marshal` writes it.
_Modules = dict[str, tuple[str, bytes]]


class CompiledModules:
    """A finder and loader for `sys.meta_path`. What it lacks is imported in the usual way."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._modules = _read_modules(file)
        self._missed: list[str] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            if name.startswith("okf_memory."):
                self._missed.append(name)
            return None
        source, _ = self._modules[name]
        # Deriving from importlib.abc.Loader would import more than this module saves.
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave that to Python."""

    def exec_module(self, module: ModuleType) -> None:
        source, code = self._modules[module.__name__]
        module.__file__ = source
        exec(marshal.loads(code), module.__dict__)

    def save(self) -> None:
        """Add the modules that were missed, for the next start. A failure costs only time."""
        count_before = len(self._modules)
        with suppress(OSError):
            for name in self._missed:
                loader = getattr(sys.modules.get(name), "__loader__", None)
                if isinstance(loader, SourceFileLoader):
                    self._modules[name] = (loader.path, marshal.dumps(loader.get_code(name)))
            if len(self._modules) == count_before:
                return
            staged = f"{self._file}.{os.getpid()}"
            with open(staged, "wb") as file:
                marshal.dump(self._modules, file)
            os.replace(staged, self._file)


def use_compiled_modules(program: str, command: str) -> None:
    """Start to import from the file for `command`, if there is a place for bytecode."""
    if not sys.pycache_prefix or not command.isalpha():
        return
    python = f"{sys.implementation.name}-{sys.hexversion:x}"
    name = f"{os.path.basename(program)}-{python}-{command}"
    sys.meta_path.insert(0, CompiledModules(os.path.join(sys.pycache_prefix, name)))


def save_compiled_modules() -> None:
    for finder in sys.meta_path:
        if isinstance(finder, CompiledModules):
            finder.save()


def _read_modules(path: str) -> _Modules:
    """Nothing, if the file is missing or was cut short."""
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        modules = marshal.loads(file.read())
        if isinstance(modules, dict):
            return modules
    return {}
