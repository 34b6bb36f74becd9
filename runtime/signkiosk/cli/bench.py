"""`signkiosk bench`"""

from pathlib import Path

import click

import signkiosk
from signkiosk.cli import options, output


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("--seconds", type=click.FloatRange(0, 3600), default=2.0, show_default=True, metavar="S")
@options.as_json
@options.model
def bench(files: tuple[Path, ...], seconds: float, as_json: bool, model: "signkiosk.Model") -> None:
    """Time a model on this machine, on FILES or on a drawn sample."""
    from signkiosk import timing
    from signkiosk.media.files import media_files

    found = [file for path in files for file in (media_files(path) if path.is_dir() else [path])]
    runs, stages = timing.time_stages(model, found, seconds)
    kind = "clip" if model.reads_clips else "picture"
    provider, memory = model.graphs.provider, timing.peak_memory_mb()
    sample = f"{len(found):,} files" if found else f"a drawn {kind}"
    if as_json:
        output.json_line(
            {
                "recipe": model.manifest.recipe,
                "input": sample,
                "runs": runs,
                "provider": provider,
                "threads": model.graphs.threads,
                "processor": timing.processor(),
                "peak_memory_mb": memory,
                "latency_ms": stages["total"]._asdict(),
                "stages_ms": {name: latency._asdict() for name, latency in stages.items() if name != "total"},
                "papers_ms": {"other_hardware": timing.PAPERS_HARDWARE, **timing.PAPERS_MS[kind]},
            }
        )
        return
    output.lines(
        f"{model.manifest.recipe}, {runs:,} runs on {sample}",
        f"{provider}, {model.graphs.threads} threads, {timing.processor()}; peak memory {memory} MB",
        "",
        f"{'ms a ' + kind:<26}{'p50':>9}{'p95':>9}{'p99':>9}",
        *(f"{name:<26}" + "".join(f"{ms:9.2f}" for ms in latency) for name, latency in stages.items()),
        "",
        f"as the paper reports, on other hardware ({timing.PAPERS_HARDWARE})",
        *(f"{name:<26}{ms:9.2f}" for name, ms in timing.PAPERS_MS[kind].items()),
    )
