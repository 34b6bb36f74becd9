"""`signkiosk bench`"""

import math
from pathlib import Path

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.errors import InputError


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--seconds", type=click.FloatRange(0, 3600), default=2.0, show_default=True, metavar="S", help="How long to run."
)
@click.option(
    "--max-ms",
    type=click.FloatRange(0),
    default=math.inf,
    metavar="MS",
    help="Exit with status 1 if the median time of an input is over this.",
)
@options.as_json
@options.model
def bench(files: tuple[Path, ...], seconds: float, max_ms: float, as_json: bool, model: signkiosk.Model) -> None:
    """Time a model on this machine, on FILES or on a drawn sample."""
    from signkiosk import timing
    from signkiosk.media.files import media_files
    from signkiosk.provenance import provenance

    found = [file for path in files for file in (media_files(path) if path.is_dir() else [path])]
    if files and not found:
        raise InputError(files[0], "holds no pictures or clips")
    runs, stages = timing.time_stages(model, found, seconds)
    kind = "clip" if model.reads_clips else "picture"
    provider, memory = model.graphs.provider, timing.peak_memory_mb()
    sample = f"{len(found):,} files" if found else f"a drawn {kind}"
    if as_json:
        output.json_line(
            {
                **provenance(model),
                "input": sample,
                "runs": runs,
                "peak_memory_mb": memory,
                "latency_ms": stages["total"]._asdict(),
                "stages_ms": {name: latency._asdict() for name, latency in stages.items() if name != "total"},
                "papers_ms": {"other_hardware": timing.PAPERS_HARDWARE, **timing.PAPERS_MS[kind]},
            }
        )
    else:
        output.lines(
            f"{model.manifest.recipe}, {runs:,} runs on {sample}",
            f"{provider}, {model.graphs.threads} threads, {timing.processor()}; peak memory {memory} MB",
            "",
            f"{'ms a ' + kind:<26}{'p50':>9}{'p95':>9}{'p99':>9}",
            *(_row(name, *latency) for name, latency in stages.items()),
            "",
            f"as the paper reports, on other hardware ({timing.PAPERS_HARDWARE})",
            *(_row(name, ms) for name, ms in timing.PAPERS_MS[kind].items()),
        )
    if not (median := stages["total"].p50) <= max_ms:
        raise click.ClickException(f"the median of {median} ms is over --max-ms {max_ms}")


def _row(name: str, *milliseconds: float | None) -> str:
    return f"{name:<26}" + "".join(f"{'-':>9}" if ms is None else f"{ms:9.2f}" for ms in milliseconds)
