import importlib
import sys

from okf_memory.compiled_modules import CompiledModules


def test_a_file_of_compiled_modules_is_used_whole_or_not_at_all(tmp_path):
    names = ["okf_memory.limits", "okf_memory.errors"]
    file = tmp_path / "compiled"
    first = CompiledModules(str(file))
    for name in names:
        importlib.import_module(name)
        assert first.find_spec(name, None) is None
    first.save()

    second = CompiledModules(str(file))
    for name in names:
        module = type(sys)(name)
        second.exec_module(module)
        assert module.__doc__ == sys.modules[name].__doc__

    content = file.read_bytes()
    for size in (0, 2, 20, len(content) // 2, len(content) - 1):
        file.write_bytes(content[:size])
        assert CompiledModules(str(file)).find_spec(names[0], None) is None
