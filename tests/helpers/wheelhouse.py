"""Wheels made from this Python's own packages, so that real pip can install with no network."""

import hashlib
import zipfile
from importlib import metadata


def build_wheel(name, folder, tag="py3-none-any"):
    """Pack an installed package into `folder`. Returns the line that pins it."""
    package = metadata.distribution(name)
    stem = f"{name.replace('-', '_')}-{package.version}"
    wheel = folder / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in package.files:
            if file.suffix in (".py", ".so", ".pyd") and file.parts[0] != "..":
                is_compiled = file.suffix != ".py"
                if tag.endswith("any") or not is_compiled:
                    archive.write(file.locate(), file.as_posix())
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {package.version}\n"
        archive.writestr(f"{stem}.dist-info/METADATA", about)
        layout = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
        archive.writestr(f"{stem}.dist-info/WHEEL", layout)
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    return f"{name}=={package.version} --hash=sha256:{digest}\n"


def build_core(folder, yaml_tag="py3-none-any"):
    """Pack the core group. Returns the text of its pins."""
    stemmer = "pystemmer"
    if not list(metadata.distributions(name=stemmer)):
        stemmer = "snowballstemmer"
    names = ["bracex", "markdown-it-py", "mdurl", "python-frontmatter", stemmer]
    pins = [build_wheel(name, folder) for name in names]
    return "".join([*pins, build_wheel("pyyaml", folder, yaml_tag)])
