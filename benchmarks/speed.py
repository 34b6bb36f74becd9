"""`make bench`: signkiosk and its peers in turns. With races named, it replaces only their results."""

import argparse
import tempfile
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.common import RESULTS, save, saved
from benchmarks.races import MEDIAPIPE, OURS, Races
from signkiosk.timing import PAPERS_HARDWARE, PAPERS_MS, processor

STATIC_PEERS = ("stock route", "OpenVINO", "LiteRT", "Keras")
# Each ratio's race and measure, our contender, and the peers of which the best is taken.
RATIOS = {
    "HOG": ("hog", "p50", OURS, ["scikit-image"]),
    "`static-paper`, picture to label, against the stock route": ("static", "p50", OURS, ["stock route"]),
    "`static-paper`, picture to label": ("static", "p50", OURS, STATIC_PEERS),
    "`starter`, against `static-paper` on a peer": ("static", "p50", "starter", STATIC_PEERS),
    "`words-paper`, clip to label": ("words_paper", "p50", OURS, ["stock route"]),
    "`words-paper`, against every frame": ("words_paper", "p50", OURS, ["stock route, every frame"]),
    "`words`, CPU time, the peer on every frame": ("words", "cpu", OURS, [MEDIAPIPE]),
    "`words`, CPU time, on the same frames": ("words", "cpu", OURS, ["MediaPipe Hands, our frames only"]),
    "`letters`, one whole frame": ("letters", "p50", OURS, [MEDIAPIPE]),
    "`live` with `words`, half idle, CPU time": ("live", "cpu", OURS, [MEDIAPIPE]),
    "`live` with `letters`, half idle, CPU time": ("live", "cpu", "letters", [MEDIAPIPE]),
    "`live`, empty scene, CPU time": ("empty", "cpu", OURS, [MEDIAPIPE]),
    "`live`, peak memory": ("live", "MB", OURS, [MEDIAPIPE]),
    "new process to first label": ("first_label", "p50", OURS, [MEDIAPIPE]),
    "training `static-paper`, a batch": ("training", "p50", OURS, ["Keras"]),
}
RACES = [*dict.fromkeys(race for race, *_ in RATIOS.values()), "last_frame"]


def ratios(races: dict) -> dict[str, tuple[str, float]]:
    found = {}
    for title, (race, measure, ours, peers) in RATIOS.items():
        if results := races.get(race):
            best = min(peers, key=lambda name: results[name][measure])
            found[title] = best, results[best][measure] / results[ours][measure]
    return found


def table(header: list[str], rows: list[list[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def page(results: dict) -> str:
    each = {threads: ratios(races) for threads, races in results.items()}
    sections = [
        f"# Speed\n\nWritten by `benchmarks.speed` on {processor()}. See [the method](../../docs/speed.md).",
        "![Ratios](speed.svg)",
        table(
            ["work", "best peer", *(f"threads: {threads}" for threads in each)],
            [[t, peer, *(f"{found[t][1]:.2f}x" for found in each.values())] for t, (peer, _) in each[2].items()],
        ),
    ]
    ours = {
        "picture": {
            "`static-paper`": results[2]["static"][OURS],
            "`starter`": results[2]["static"]["starter"],
            "`letters`": results[2]["letters"][OURS],
        },
        "clip": {
            "`words-paper`, from the file": results[2]["words_paper"][OURS],
            "`words`, from the file": results[2]["words"][OURS],
            **{f"`{name}`, from the last frame": row for name, row in results[2]["last_frame"].items()},
        },
    }
    for kind, rows in ours.items():
        theirs = [[name, ms, f"{PAPERS_HARDWARE}, as the paper reports"] for name, ms in PAPERS_MS[kind].items()]
        mine = [[name, row["p50"], f"{processor()}, 2 threads"] for name, row in rows.items()]
        sections += [f"## Beside the paper: one {kind}", table(["model", "ms", "hardware"], theirs + mine)]
    for threads, races in results.items():
        keys = ("p50", "p95", "cpu", "MB", "accuracy")
        rows = [
            [race, name, *(row.get(key, "") for key in keys)]
            for race, rows in races.items()
            for name, row in rows.items()
        ]
        header = ["race", "contender", "p50, ms", "p95, ms", "mean CPU, ms", "peak MB", "accuracy"]
        sections += [f"## Every contender, {threads} thread{'s' * (threads > 1)}", table(header, rows)]
    return "\n\n".join(sections) + "\n"


def plot(found: dict[str, tuple[str, float]]) -> Figure:
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [title.replace("`", "") for title in found], [ratio for _, ratio in found.values()], color="#1f9d7a"
    )
    axes.bar_label(bars, [f" {ratio:.1f}x {peer}" for peer, ratio in found.values()], fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.5, 300), xlabel="times better than the best peer, at 2 threads")
    axes.invert_yaxis()
    return figure


def main(chosen: list[str]) -> None:
    earlier = saved("speed").get("by threads", {})
    results = {threads: earlier.get(str(threads), {}) for threads in (1, 2)}
    with tempfile.TemporaryDirectory() as folder:
        races = Races(Path(folder))
        for threads, found in results.items():
            for race in chosen:
                found[race] = getattr(races, race)(threads)
                for name, row in found[race].items():
                    print(f"{threads} threads, {race}, {name}: {row}", flush=True)
    for title, (peer, ratio) in ratios(results[1]).items():
        print(f"{ratio:6.2f}x  {title} ({peer}), on one thread")
    save("speed", {"processor": processor(), "by threads": results})
    (RESULTS / "speed.md").write_text(page(results))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot(ratios(results[2])).savefig(RESULTS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", default=RACES, metavar="RACE", help=", ".join(RACES))
    main(parser.parse_args().races)
