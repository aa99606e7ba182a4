"""Install gensim, which trains and reads word vectors, into the Python that runs this script.

gensim 4.4 has no wheel for Python 3.14 or later, and its source release holds C files too old to
compile there. This translates them anew, and so needs a C and a C++ compiler.
Any arguments go to `pip install`.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE = "4.4.0"
# The release lacks the source of gensim's spelling index, which screensim does not use.
_DROPPED_LINES = {
    "setup.py": "similarities.fastss",
    "gensim/similarities/__init__.py": "Levenshtein",
}


def main() -> None:
    print(f"Building gensim {RELEASE}, which takes about a minute ...", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        _pip("download", "--no-deps", "--no-binary=gensim", "--dest", folder, f"gensim=={RELEASE}")
        source = Path(folder, f"gensim-{RELEASE}")
        with tarfile.open(f"{source}.tar.gz") as archive:
            archive.extractall(folder)
        for translated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            translated.unlink()
        for name, word in _DROPPED_LINES.items():
            lines = (source / name).read_bytes().splitlines(keepends=True)
            (source / name).write_bytes(b"".join(s for s in lines if word.encode() not in s))
        _pip("install", *sys.argv[1:], str(source))


def _pip(*arguments: str) -> None:
    # Training spends its time in BLAS, so optimising the C further only slows the build.
    environment = {"CFLAGS": "-O1", "CXXFLAGS": "-O1"} | os.environ
    command = [sys.executable, "-m", "pip", *arguments, "--quiet"]
    if subprocess.run(command, env=environment, check=False).returncode:
        sys.exit("gensim could not be built, so word2vec features are not available.")


if __name__ == "__main__":
    main()
