"""`reflex-aif scenes`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from reflex_aif.cli.terminal import say
from reflex_aif.errors import InputError, unknown
from reflex_aif.files import user_path
from reflex_aif.output.disk import whole_file, with_parents, writing


def scenes(
    name: Annotated[str | None, typer.Argument(help="The scene to print or copy.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Copy it to this new file.")
    ] = None,
) -> None:
    """List the built-in scenes, or copy one to edit."""
    from reflex_aif.scene.builtin import built_in_scenes

    texts = {key: path.read_text(encoding="utf-8") for key, path in built_in_scenes().items()}
    if name is None:
        if out is not None:
            raise InputError("--out copies one scene. Name it: reflex-aif scenes NAME --out FILE")
        column = max(map(len, texts))
        for key, text in texts.items():
            say(f"{key:{column}}  {text.splitlines()[0].removeprefix('# ')}")
    elif name.lower() not in texts:
        raise InputError(unknown("scene", name, texts))
    elif out is None:
        say(texts[name.lower()].rstrip())
    else:
        if os.path.lexists(path := user_path(out)):
            raise InputError(f"{path} already exists. Choose another name, or remove it")
        with writing(path), whole_file(with_parents(path)) as draft:
            draft.write_text(texts[name.lower()], encoding="utf-8")
        say(f"The scene is in {path}. Edit it, then give it to reflex-aif run")
