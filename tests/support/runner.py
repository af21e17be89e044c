"""What the test runners share: running the shell, in parallel, with a progress line and a count."""

import argparse
import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]

Case = TypeVar("Case")
Verdict = TypeVar("Verdict")


@dataclass(frozen=True)
class Outcome:
    """How a process ended, with its standard output and standard error as they were interleaved."""

    status: int
    output: str
    timed_out: bool

    @property
    def crash(self) -> str | None:
        """Says what happened, if the process hung or died of a signal."""
        if self.timed_out:
            return "HANG"
        return f"CRASH ({signal.strsignal(-self.status)})" if self.status < 0 else None


def run_process(command: Sequence[str], timeout: int, stdin: bytes = b"", cwd: Path | None = None) -> Outcome:
    """Runs a command on the main thread. An alarm kills it, since subprocess's own timeout polls."""
    timed_out = False
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, cwd=cwd) as process:

        def expire(*_: object) -> None:
            nonlocal timed_out
            timed_out = True
            process.kill()

        signal.signal(signal.SIGALRM, expire)
        signal.alarm(timeout)
        output, _ = process.communicate(stdin)
        signal.alarm(0)
    return Outcome(process.returncode, output.decode(errors="replace"), timed_out)


def create_parser(description: str | None, timeout: int) -> argparse.ArgumentParser:
    """A parser with the options that every runner takes."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shell", type=Path, default=ROOT / "build/tercel", help="default: build/tercel")
    parser.add_argument("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)), help="default: every core")
    parser.add_argument("--timeout", type=int, default=timeout, help=f"seconds for one run; default: {timeout}")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for the shell: --flags='--eager'")
    return parser


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """The options, with `command` as the shell and its flags."""
    options = parser.parse_intermixed_args()
    if not os.access(options.shell, os.X_OK):
        parser.error(f"there is no shell at {options.shell}; run ./dev build")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.command = [str(options.shell.resolve()), *options.flags]
    return options


def show(text: str) -> None:
    """Prints a line in place of the progress line."""
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)
    print(text, flush=True)


def run_all(check: Callable[[Case], Verdict], cases: Sequence[Case], jobs: int) -> Iterator[tuple[Case, Verdict]]:
    """Checks the cases in worker processes, and yields them in order."""
    on_terminal = sys.stderr.isatty()
    start = shown = time.monotonic()
    with multiprocessing.Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        verdicts = pool.imap(check, cases, chunksize=1 + len(cases) // 2000)
        for done, pair in enumerate(zip(cases, verdicts), 1):
            yield pair
            now = time.monotonic()
            if now - shown > (0.1 if on_terminal else 30):
                shown = now
                progress = f"{done}/{len(cases)} after {now - start:.0f} s"
                print(f"\r\033[K{progress}" if on_terminal else f"{progress}\n", end="", file=sys.stderr, flush=True)


def conclude(passed: int, failed: int) -> int:
    """Prints the line that ./dev adds up, and gives the exit status."""
    show(f"{passed} passed, {failed} failed")
    return 1 if failed else 0
