"""`make gpu-check`: train both papers' models on the GPU, and time their exports on CUDA and on the CPU.

With the argument `train` it only trains. That needs TensorFlow's CUDA, and the rest needs onnxruntime's.
"""

import subprocess
import sys
from pathlib import Path

import signkiosk
from benchmarks.common import RESULTS, data_set
from benchmarks.speed import table
from benchmarks.training import Run
from signkiosk.scoring import describe
from signkiosk.timing import PAPERS_HARDWARE, PAPERS_MS, processor, time_stages

PAPERS = (("static-paper", "massey", "picture"), ("words-paper", "wlasl100", "clip"))


def trained(recipe: str, data: str) -> Run:
    return Run(f"gpu-{recipe}", data_set(data), recipe, split="random")


def exported(run: Run) -> Path:
    """By the command, whose process hides the GPUs. TF32 arithmetic there would fail the parity check."""
    path = run.folder / "final.signkiosk"
    subprocess.run([sys.executable, "-m", "signkiosk", "export", run.folder, "--out", path], check=True)
    return path


def main() -> None:
    if sys.argv[1:] == ["train"]:
        subprocess.run(["nvidia-smi", "--list-gpus"], check=True)  # without one, this would take hours
        for recipe, name, _ in PAPERS:
            trained(recipe, name)
        return
    try:
        signkiosk.load(device="cuda")
    except signkiosk.SetupError as error:
        sys.exit(str(error))
    gpu = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True).strip()
    sections = ["# GPU"]
    for recipe, name, kind in PAPERS:
        run = trained(recipe, name)
        summary, files = run.outcome.summary(), [item.sample.path for item in run.outcome.survey.items][::20]
        path = exported(run)
        models = {device: signkiosk.load(path, device=device) for device in ("cpu", "cuda")}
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
