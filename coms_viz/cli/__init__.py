"""The command line: argument parsing and printing."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from coms_viz import runtime
from coms_viz.errors import InputError, printable

# Each command is a function of that name in the given module, imported only if it is needed.
COMMANDS = {
    "app": "launch",
    "signatures": "writing",
    "evaluate": "scoring",
    "train": "scoring",
    "predict": "scoring",
    "compare": "comparing",
    "inspect": "finding",
    "clean": "cleaning",
    "search": "finding",
    "concepts": "scoring",
    "objects": "finding",
    "locate": "finding",
    "report": "writing",
    "table": "tables",
    "course": "course",
    "rebuild-bases": "writing",
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    runtime.tune()
    if not arguments or arguments[0].startswith(("--port", "--serve", "--proxy")):
        arguments.insert(0, "app")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not suit the terminal
    commands = typer.Typer(
        help="See how an image becomes a probability distribution. With no command, start the app.",
        callback=lambda: None,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    try:
        for name in [arguments[0]] if arguments[0] in COMMANDS else COMMANDS:
            module = import_module(f"coms_viz.cli.{COMMANDS[name]}")
            commands.command(name)(getattr(module, name.replace("-", "_")))
        commands(arguments, prog_name="coms-viz")
    except KeyboardInterrupt:
        sys.exit(130)
    except (InputError, OSError) as error:
        sys.exit(f"coms-viz: {printable(str(error))}")
    except MemoryError:
        sys.exit("coms-viz: There is not enough memory for this. Try fewer images.")
