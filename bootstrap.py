"""Set screensim up in .venv, and run its demo or its tests. Needs Python 3.14 or later.

python bootstrap.py demo [overrides]
python bootstrap.py test [pytest options]
"""

import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "demo": (".", ["screensim", "simulate"]),
    "test": (".[test]", ["pytest", "--numprocesses=auto", "--dist=worksteal"]),
}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < (3, 14):  # noqa: UP036  (an older Python can start this script)
        sys.exit(f"screensim needs Python 3.14 or later, and this is {sys.version.split()[0]}.")
    requirement, command = TASKS[arguments[0]]
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    print(f"Installing screensim into {VENV} ...", flush=True)
    install = ["pip", "install", "--quiet", "--editable", requirement]
    with ThreadPoolExecutor() as beside:
        if arguments[0] == "test" and not any(VENV.glob("**/site-packages/gensim")):
            beside.submit(subprocess.run, [PYTHON, ROOT / "build_gensim.py", "--no-deps"])
        failed = _run(install)
    return failed or _run(command + arguments[1:])


def _run(command: list[str]) -> int:
    # -P keeps the checkout's folders from being imported under their bare names.
    return subprocess.run([PYTHON, "-P", "-m", *command], cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
