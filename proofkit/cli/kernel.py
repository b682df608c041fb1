"""`proofkit kernel`: the limit kernels of the inputs in a file."""

from __future__ import annotations

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofkit.cli.common import json_option, progress_bar

if TYPE_CHECKING:
    import numpy as np

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_TITLES = {"nngp": "NNGP kernel", "ntk": "Tangent kernel"}
_MARKS = {"point": ".", "comma": ","}
SHOWN = 8


@click.command("kernel")
@click.argument("path", metavar="X.csv|X.npy", type=_FILE)
@click.argument("second", metavar="[X2]", type=_FILE, required=False)
@click.option("--activation", required=True, metavar="A", help="A name such as relu, or a formula in x.")
@click.option("--depth", required=True, type=int, metavar="L", help="The number of affine layers.")
@click.option("--beta", required=True, metavar="B", help="The scale of the biases.")
@click.option("--weight-scale", default="1", show_default=True, metavar="W", help="The scale of the weights.")
@click.option("--digits", type=int, metavar="D", help="Read decimals exactly, and give D rigorous digits.")
@click.option("--header/--no-header", default=None, help="Whether a first row of numbers names the columns.")
@click.option("--row-labels/--no-row-labels", default=None, help="Whether the first column labels the rows.")
@click.option("--decimal", type=click.Choice(list(_MARKS)), help="The decimal mark of the numbers.")
@click.option(
    "--out", metavar="K.npz", type=click.Path(dir_okay=False, path_type=Path), help="Save the kernels here."
)
@json_option
def command(
    path: Path,
    second: Path | None,
    activation: str,
    depth: int,
    beta: str,
    weight_scale: str,
    digits: int | None,
    header: bool | None,
    row_labels: bool | None,
    decimal: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """The NNGP and tangent kernels of an infinitely wide network.

    Each row of X is one input. With X2, the kernels are between the rows of the two files. The layout of
    a CSV file is read from its contents; where they leave a doubt, the message names the option to give.

    \b
    Examples:
      proofkit kernel x.csv --activation tanh --depth 3 --beta 0.1 --out k.npz
      proofkit kernel x.csv --activation "Max(x, x/8)" --depth 3 --beta 0.1 --digits 30 --json
    """
    import numpy as np

    from proofkit import ntk
    from proofkit.formats.files import require_folder, write_named_file
    from proofkit.formats.tables import TableOptions, read_table
    from proofkit.ntk import inputs

    if out:
        if out.suffix != ".npz":
            raise click.BadParameter(f"{out} must end in .npz", param_hint="--out")
        require_folder(out.parent)
    function = ntk.activation(activation)
    stated = TableOptions(header, row_labels, _MARKS[decimal] if decimal else None)
    x = read_table(path, digits is not None, stated)
    x2 = None if second is None else read_table(second, digits is not None, stated)
    # Checked here too, so that a message names the file.
    size = inputs.points(x, str(path)).shape[1]
    if x2 is not None:
        inputs.points(x2, str(second), size)
    with progress_bar("kernel", "block" if digits is None else "pair") as progress:
        found = ntk.limit(
            x,
            x2,
            activation=function,
            depth=depth,
            beta=beta,
            weight_scale=weight_scale,
            digits=digits,
            progress=progress,
        )
    kernels, radius = {"nngp": found.nngp, "ntk": found.ntk}, None
    if digits is not None:
        kernels, radius = _as_decimals(kernels, digits)
    if out:
        arrays = kernels if radius is None else {**kernels, "radius": np.array(radius)}
        write_named_file(out, partial(np.savez, **arrays))  # type: ignore[arg-type]
    if as_json:
        _print_json(kernels, radius)
        return
    rows, columns = found.ntk.shape
    click.echo(f"{rows:,} × {columns:,} kernels of inputs of dimension {size:,}")
    if out:
        click.echo(f"Saved nngp and ntk to {out}")
    else:
        _print_matrices(kernels)
    if radius is not None:
        click.echo(f"Every entry is within {radius} of its true value.")


def _as_decimals(kernels: dict[str, np.ndarray], digits: int) -> tuple[dict[str, np.ndarray], str]:
    import numpy as np
    from flint import arb_mat

    from proofkit.ntk.rigorous import decimals

    texts, radius = decimals([arb_mat(balls.tolist()) for balls in kernels.values()], digits)
    return dict(zip(kernels, map(np.array, texts), strict=True)), radius


def _print_json(kernels: dict[str, np.ndarray], radius: str | None) -> None:
    """Row by row, since the text of a large kernel is several times its size."""
    from msgspec.json import encode

    for opening, (name, matrix) in zip("{,", kernels.items(), strict=True):
        sys.stdout.write(f'{opening}"{name}": [')
        for index, row in enumerate(matrix):
            sys.stdout.write((",\n" if index else "\n") + encode(row.tolist()).decode())
        sys.stdout.write("\n]")
    click.echo("}" if radius is None else f',"radius": {json.dumps(radius)}}}')


def _print_matrices(kernels: dict[str, np.ndarray]) -> None:
    for name, matrix in kernels.items():
        corner = matrix[:SHOWN, :SHOWN].tolist()
        cells = [[cell if isinstance(cell, str) else f"{cell:#.8g}" for cell in row] for row in corner]
        width = max(len(cell) for row in cells for cell in row)
        click.echo(f"\n{_TITLES[name]} ({name})")
        for row in cells:
            click.echo("".join(cell.rjust(width + 2) for cell in row))
    click.echo()
    if max(kernels["ntk"].shape) > SHOWN:
        click.echo(f"These are the first {SHOWN} rows and columns; --out or --json gives them all.")
