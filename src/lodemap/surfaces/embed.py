"""The `lodemap embed` command."""

from contextlib import closing
from pathlib import Path

import click

from lodemap.surfaces.progress import ProgressLine


@click.command("embed")
@click.option("--off", is_flag=True, help="Opt out, and delete this repository's vectors.")
@click.pass_obj
def command(start: Path, off: bool) -> None:
    """Opt this repository in to search by meaning, beside search by keywords.

    It downloads a small model and runs it here. If your settings.toml names an endpoint under [embed],
    source code is sent there instead. Run it again to catch up after a large change.
    """
    # Loaded late, since `lodemap --help` imports every command.
    from lodemap.operations.embedding import turn_off, turn_on

    if off:
        click.echo(turn_off(start))
        return
    with closing(ProgressLine()) as progress:
        report = turn_on(start, progress.indexing)
    click.echo(report)
