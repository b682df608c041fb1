"""The command line. Each command lives in its own module, which is loaded only when it is needed."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from proofkit.language.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130
_MODULES = {
    "review": "review",
    "verify": "verify",
    "check": "check",
    "audit": "audit",
    "recheck": "recheck",
    "library": "library",
    "new": "new",
    "import": "import_paper",
    "kernel": "kernel",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"proofkit.cli.{_MODULES[cmd_name]}").command if cmd_name in _MODULES else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            from proofkit.report.wording import plain

            click.echo(f"error: {plain(str(error))}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            ctx.exit(INTERRUPTED)
        except MemoryError:
            click.echo("error: this input is too large for the memory that is free", err=True)
            ctx.exit(BAD_INPUT)
        except OSError as error:
            # Click would exit with 1, which here means "refuted". What is still buffered has nowhere to go.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if not isinstance(error, BrokenPipeError):
                click.echo(f"error: {error}", err=True)
            ctx.exit(BAD_INPUT)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="proofkit")
def commands() -> None:
    """Executable checks for written proofs.

    \b
    Examples:
      proofkit review paper.tex                           each step of a paper's proofs
      proofkit verify                                     the NTK theorem, with a report
      proofkit check "exp(x) >= 1 + x" --for "x in real"  one claim
      proofkit new mine.toml                              a document of your own

    Exit codes: 0 everything holds; 1 something is refuted, or a certificate is rejected; 2 bad input;
    3 undecided, suspect, an error, or below --require.
    """


def main() -> None:
    # Being told to stop is handled as Ctrl-C is: workers are stopped and half-written files removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # What this process loads and reads it keeps to the end, so looking for garbage is mostly wasted.
    gc.set_threshold(1_000_000, 50)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    commands(prog_name="proofkit")
