"""The `regulyn` command. Commands import the library when they run, so that `--help` is instant."""

import atexit
import gc
import os
import signal
import sys
import warnings
from typing import Annotated

import typer

import regulyn
from regulyn.cli import demo, infer, predict, score, simulate
from regulyn.cli.console import tell
from regulyn.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (demo.demo, infer.infer, predict.predict, score.score, simulate.simulate):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from regulyn import _native

        typer.echo(f"regulyn {regulyn.__version__} (instruction set: {_native.instruction_set()})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version and the instruction set in use.",
        ),
    ] = False,
) -> None:
    """Infer gene regulatory networks and predict the expression of unmeasured genes.

    Start with: regulyn demo -o demo
    """


def main() -> None:
    """Runs the command line. Any failure ends in one paragraph, unless REGULYN_DEBUG is set."""
    # Leaving by an exception removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    atexit.register(gc.freeze)  # A last search for garbage would add a sixth to a short run.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # As files are.
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    try:
        app(prog_name="regulyn")
    except Exception as error:
        if os.environ.get("REGULYN_DEBUG"):
            raise
        tell(f"Error: {_explain(error)}")
        sys.exit(1)


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer genes, samples or jobs, or a larger machine."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"Regulyn met a fault of its own ({type(error).__name__}: {error}). Please report it, with "
        "what the command prints when REGULYN_DEBUG=1 is set."
    )
