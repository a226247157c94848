"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1, help="Seed of the random splits.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", help="Threads to use; -1 is one a core.")]
