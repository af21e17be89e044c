"""The base of the tests that run the `tercel` command in a folder of their own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.runner import ROOT

SHELL = os.environ.get("TERCEL_SHELL", str(ROOT / "build/tercel"))
# Only a hang takes this many seconds.
PATIENCE = 60


class ShellCase(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def run_shell(self, *arguments: str, stdin: bytes = b"", status: int = 0) -> tuple[str, str]:
        """Checks the exit status, and gives standard output and standard error."""
        done = subprocess.run([SHELL, *arguments], input=stdin, capture_output=True, cwd=self.folder, timeout=PATIENCE)
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done.stdout.decode(), done.stderr.decode()

    def assert_prints(self, expected: str, *arguments: str, stdin: bytes = b"") -> None:
        self.assertEqual(self.run_shell(*arguments, stdin=stdin), (expected + "\n", ""))

    def assert_fails(self, status: int, complaint: str, *arguments: str, stdin: bytes = b"") -> None:
        self.assertIn(complaint, self.run_shell(*arguments, stdin=stdin, status=status)[1])
