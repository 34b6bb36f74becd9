"""`signkiosk teach`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from signkiosk.cli import options, output

if TYPE_CHECKING:
    from signkiosk.teaching import TaughtSign


@click.command()
@options.data
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A letters, words or dictionary file.  [default: $SIGNKIOSK_MODEL]",
)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="NAME.signkiosk")
@click.option("--only", is_flag=True, help="Make these signs the whole vocabulary.")
@options.threads
@options.as_json
def teach(
    data: tuple[Path, ...],
    no_sign: tuple[Path, ...],
    glosses: int | None,
    model: Path | None,
    out: Path,
    only: bool,
    threads: int | None,
    as_json: bool,
) -> None:
    """Add the signs in DATA to a model file.

    The report says how well each is told from the others.
    """
    import cv2

    from signkiosk import teaching
    from signkiosk.scoring import describe

    cv2.setNumThreads(1)  # each core has a file of its own
    lesson = teaching.teach(data, model, out, only=only, no_sign=no_sign, glosses=glosses, threads=threads)
    if as_json:
        output.json_line(lesson.as_json())
    else:
        output.lines(*map(str, lesson.faults), *lesson.notes, err=True)
        output.lines(*map(_line, lesson.signs), *map(describe, lesson.accuracy))
        output.lines(f'{out}: taught {len(lesson.signs):,} signs and {lesson.no_sign_examples:,} examples of "no sign"')
    raise SystemExit(1 if lesson.faults else 0)


def _line(sign: TaughtSign) -> str:
    if sign.twin:
        return f"{sign.label}: the same sign as {sign.twin}, which stays the answer unless a menu leaves it out"
    if not sign.tested:
        return f"{sign.label}: not tested, as it has one example"
    score = f"{sign.label}: {sign.right} of {sign.tested} right, held out by {'signer' if sign.by_signer else 'take'}"
    return f"{score}; the others were taken for {', '.join(sign.confused_with[:3])}" if sign.confused_with else score
