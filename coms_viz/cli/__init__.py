"""The command line: argument parsing and printing."""

import logging
import sys
from collections.abc import Sequence

from coms_viz.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    from coms_viz.cli.commands import commands
    from coms_viz.cli.output import printable

    logging.getLogger("coms_viz").addHandler(logging.StreamHandler())
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or arguments[0].startswith("--port"):
        arguments.insert(0, "app")
    try:
        commands(arguments, prog_name="coms-viz")
    except InputError as error:
        sys.exit(f"coms-viz: {printable(str(error))}")
    except MemoryError:
        sys.exit("coms-viz: There is not enough memory for this. Try fewer images.")
    except OSError as error:
        sys.exit(f"coms-viz: {error}")
