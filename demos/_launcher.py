"""The command line that the demos share. Python finds it beside the script, from any directory."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from reflex_aif.errors import InputError
from reflex_aif.output.disk import writing


def launch(
    main: Callable[..., None],
    gui: bool = False,
    add_options: Callable[[argparse.ArgumentParser], None] | None = None,
) -> None:
    """Call `main(path, **options)`, where `path` is for a picture named after the script."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="for the picture")
    if gui:
        parser.add_argument("--gui", action="store_true", help="watch it in the window")
    if add_options:
        add_options(parser)
    options = vars(parser.parse_args())
    folder = options.pop("out").expanduser()
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        main(folder / f"{Path(sys.argv[0]).stem}.png", **options)
    except InputError as error:  # such as --gui with no display
        parser.exit(2, f"Error: {error}\n")
