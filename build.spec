"""Builds the one-file executable dist/scrubjay: pyinstaller build.spec"""

import importlib.metadata
import importlib.util
import marshal
import os
import re
import subprocess
import sys
import sysconfig
from collections import defaultdict
from pathlib import Path

from packaging.requirements import Requirement
from PyInstaller.building.api import EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from webapp.cli.frozen import PARCELS

ROOT = Path(SPECPATH)  # noqa: F821
WORK = Path(workpath) / "generated"  # noqa: F821
PIECE_BYTES = 8 * 1024 * 1024  # unpacking holds one piece in memory at a time

# Libraries import these if they can, and Scrubjay never needs them.
UNUSED = ["pydoc", "readline", "tkinter", "playwright.sync_api"]


def files_in(folder):
    return sorted(file for file in (ROOT / folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts)


def own_modules():
    """All of them, since nodes and pages are found by looking, not by import statements."""
    sources = (file.relative_to(ROOT).with_suffix("") for file in files_in("webapp") if file.suffix == ".py")
    return [".".join(source.parts).removesuffix(".__init__") for source in sources if source.name != "__main__"]


def own_data():
    beside_code = [(file, file.parent.relative_to(ROOT)) for file in files_in("webapp") if file.suffix != ".py"]
    pages = [(file, "webapp" / file.parent.relative_to(ROOT)) for file in files_in("templates") + files_in("static")]
    return [(str(file), str(folder)) for file, folder in beside_code + pages]


def distributions(name="scrubjay", found=None):
    """It, and all that it needs to run."""
    found = {} if found is None else found
    distribution = importlib.metadata.distribution(name)
    if distribution.name not in found:
        found[distribution.name] = distribution
        for requirement in map(Requirement, distribution.requires or ()):
            if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                distributions(requirement.name, found)
    return found


def strangers():
    """Whatever else is installed, such as what the tests need, so that it makes no difference to the build."""
    needed = distributions().keys()
    owners = importlib.metadata.packages_distributions()
    return [module for module, names in owners.items() if needed.isdisjoint(names) and module != "webapp"]


def generated(name, content):
    file = WORK / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return str(file)


def versions():
    """Some libraries ask for their own version as they are imported."""
    for name, distribution in distributions().items():
        folder = f"{re.sub(r'[-.]', '_', name)}-{distribution.version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {distribution.version}\n"
        yield generated(f"{folder}/METADATA", metadata.encode()), folder


def licences():
    """In one file, beside those of the browser libraries."""
    python = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    texts = [("Python", file.read_bytes()) for file in python if file.exists()]
    for name, distribution in sorted(distributions().items()):
        files = [file for file in distribution.files if re.match(r"(?i)licen[cs]e|copying|notice", file.name)]
        stated = distribution.metadata.get("License-Expression") or distribution.metadata.get("License") or ""
        text = b"\n".join(file.read_binary() for file in files if file.suffix not in (".py", ".pyc"))
        texts.append((f"{name} {distribution.version}", text or stated.encode()))
    content = b"".join(f"\n\n===== {title} =====\n\n".encode() + text for title, text in texts)
    return generated("python.txt", content), "webapp/static/vendor/licences"


def data_module(name, variable, value):
    """Made as bytecode, since compiling megabytes of literals would take minutes."""
    code = compile(f"{variable} = 'value'", name, "exec")
    code = code.replace(co_consts=tuple(value if constant == "value" else constant for constant in code.co_consts))
    return name, generated(f"{name}.pyc", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)), "PYMODULE"


def without_symbols(content):
    """Of a large Linux program, such as the Node.js that drives the browser, they are a fifth."""
    if len(content) < PIECE_BYTES or not content.startswith(b"\x7fELF"):
        return content
    subprocess.run(["strip", program := generated("stripped", content)], check=True)
    return Path(program).read_bytes()


def parcels(files):
    """The files of one library, as tuples of pieces."""
    parcel, size = [], 0
    for name, source, _ in sorted(files):
        content = without_symbols(Path(source).read_bytes())
        for offset in range(0, len(content) or 1, PIECE_BYTES):
            parcel.append((name, offset, os.access(source, os.X_OK), content[offset : offset + PIECE_BYTES]))
            size += len(parcel[-1][-1])
            if size >= PIECE_BYTES:
                yield tuple(parcel)
                parcel, size = [], 0
    yield tuple(parcel)


def split(analysis):
    """The files that every start unpacks, and modules holding those that wait for their library's import."""
    libraries = {name for name, _, _ in analysis.pure if "." not in name} - {"webapp"}
    at_start, by_library = [], defaultdict(list)
    for file in analysis.binaries + analysis.datas:
        first, *rest = Path(file[0]).parts
        (by_library[first] if rest and first in libraries and file[2] != "SYMLINK" else at_start).append(file)
    modules, counts = [], {}
    for library, files in by_library.items():
        for number, parcel in enumerate(parcels(files)):
            modules.append(data_module(f"{PARCELS}_{library}_{number}", "PIECES", parcel))
            counts[library] = number + 1
    return at_start, [*modules, data_module(PARCELS, "COUNTS", counts)]


if not (ROOT / "static" / "vendor").exists():
    sys.exit('static/vendor/ is missing. Install the project first: pip install --editable ".[dev]"')

analysis = Analysis(
    [str(ROOT / "webapp" / "cli" / "frozen.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*own_modules(), *collect_submodules("apprise"), "tzdata"],
    # Apprise finds its plugins by listing their source files.
    datas=[*own_data(), *versions(), licences(), *collect_data_files("apprise", include_py_files=True)],
    excludes=[*UNUSED, *strangers()],
)
at_start, parcel_modules = split(analysis)
# This hook imports multiprocessing at every start, for a kind of child process that Scrubjay never has.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_multiprocessing"]

EXE(
    PYZ(analysis.pure, parcel_modules),
    scripts,
    at_start,
    name="scrubjay",
    console=True,
    strip=sys.platform == "linux",
    upx=False,
    cdict={},  # nothing that is unpacked at start is compressed: copying is quicker
)
