"""`make gpu-check`: train both papers' models on the GPU, and time their exports on CUDA and on the CPU."""

import subprocess
import sys

import signkiosk
from benchmarks.common import RESULTS, data_set
from benchmarks.speed import table
from benchmarks.training import Run
from signkiosk.scoring import describe
from signkiosk.timing import PAPERS_HARDWARE, PAPERS_MS, processor, time_stages


def main() -> None:
    try:
        signkiosk.load(device="cuda")
    except signkiosk.SetupError as error:
        sys.exit(str(error))
    gpu = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True).strip()
    sections = ["# GPU"]
    for recipe, name, kind in (("static-paper", "massey", "picture"), ("words-paper", "wlasl100", "clip")):
        run = Run(f"gpu-{recipe}", data_set(name), recipe, split="random")
        summary, files = run.outcome.summary(), [item.sample.path for item in run.outcome.survey.items][::20]
        models = {device: signkiosk.load(path, device=device) for path in [run.export()] for device in ("cpu", "cuda")}
        same = sum(models["cpu"].predict(file).label == models["cuda"].predict(file).label for file in files)
        rows = [[name, ms, PAPERS_HARDWARE] for name, ms in PAPERS_MS[kind].items()]
        for device, hardware in (("cpu", processor()), ("cuda", gpu)):
            rows.append([f"`{recipe}`, from the file", time_stages(models[device], files, 5)[1]["total"].p50, hardware])
        sections += [
            f"## {recipe}",
            f"Trained on {summary.device}: {describe(summary.accuracy[0])}.",
            f"CUDA and the CPU agree on {same} of {len(files)} labels.",
            table(["model", "ms", "hardware"], rows),
        ]
    (RESULTS / "gpu.md").write_text(page := "\n\n".join(sections) + "\n")
    print(page)


if __name__ == "__main__":
    main()
