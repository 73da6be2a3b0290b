"""Set Swarmscope up in `.venv`, then run it. Needs only the Python that `.python-version` names.

python scripts/run.py               open the window
python scripts/run.py test          run the tests (further arguments go to pytest)
python scripts/run.py lint          run ruff and basedpyright
python scripts/run.py train ...     anything else goes to the swarmscope command
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
# h5py, which reads MATLAB 7.3 files, has no build for a later one yet.
VERSION = (ROOT / ".python-version").read_text().strip()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt loads on Linux, and the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object, **options: object) -> bool:
    """Set-up talks on standard error, so that a command's own output stays clean."""
    return subprocess.call([str(word) for word in command], stdout=sys.stderr, **options) == 0


def install_system_packages(packages: list[str], purpose: str) -> None:
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not shutil.which("apt-get") or (as_root and not shutil.which("sudo")):
        say(
            f"{purpose} needs these system packages (by their Debian names); please install them: {' '.join(packages)}"
        )
        return
    say(f"{purpose} needs system packages that are missing. Installing with apt-get: {' '.join(packages)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds(*apt, "update")
    if not succeeds(*apt, "install", "-y", "--no-install-recommends", *packages):
        say("They could not be installed. Please install them yourself.")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def ensure_qt_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = [package for library, package in QT_LIBRARIES.items() if not can_load(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append("fonts-dejavu-core")
    if missing:
        install_system_packages(missing, "The window")


def interpreter() -> list[str]:
    """The command for the wanted Python, which need not be the one that runs this script."""
    if ".".join(map(str, sys.version_info[:2])) == VERSION:
        return [sys.executable]
    command = ["py", f"-{VERSION}"] if os.name == "nt" else [f"python{VERSION}"]
    if shutil.which(command[0]) and succeeds(*command, "-c", "", cwd=ROOT, stderr=subprocess.DEVNULL):
        return command
    sys.exit(
        f"Swarmscope needs Python {VERSION}, and this is {sys.version.split()[0]}. Install {VERSION} beside it."
    )


def ensure_environment(extra: str) -> None:
    """Install again only when pyproject.toml or the version of Python has changed, or the checkout has moved."""
    stamp = ENVIRONMENT / f"installed-{extra or 'program'}"
    wanted = hashlib.sha256(
        (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT) + VERSION.encode()
    ).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if not any(PYTHON.parent.glob(f"pip{VERSION}*")):
        say(f"Making a Python environment in {ENVIRONMENT}")
        create = (*interpreter(), "-m", "venv", "--clear", ENVIRONMENT)
        if not succeeds(*create) and sys.platform == "linux":
            install_system_packages([f"python{VERSION}-venv"], "A Python environment")
            succeeds(*create)
    say("Installing Swarmscope and its libraries. The first time takes a few minutes.")
    target = f".[{extra}]" if extra else "."
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade")
    if not (PYTHON.exists() and succeeds(*pip, "--editable", target, cwd=ROOT)):
        sys.exit("The installation failed; the reason is above.")
    if extra != "lint":
        say("Compiling the fast loops.")
        succeeds(PYTHON, "-m", "swarmscope.engine.workflow.compiling")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else ""
    if task in ("", "demo", "test") or Path(task).exists():
        ensure_qt_libraries()
    ensure_environment(task if task in ("test", "lint") else "")
    if task == "test":
        return subprocess.call(
            [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]], cwd=ROOT
        )
    if task == "lint":
        checks = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["basedpyright"])
        return max(subprocess.call([PYTHON, "-m", *check], cwd=ROOT) for check in checks)
    command = [str(PYTHON), "-m", "swarmscope.app", *arguments]
    return subprocess.call(command) if os.name == "nt" else os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
