"""`signkiosk predict`"""

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.errors import InputError
from signkiosk.labels import NO_SIGN


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="Guesses to list.")
@options.as_json
@options.models
def predict(paths: tuple[str, ...], top: int, as_json: bool, model: signkiosk.Model) -> None:
    """Name the sign or the spelt text in each picture or clip.

    A folder stands for all the pictures and clips under it.
    """
    failed = unanswered = False
    for source, result in model.predict_many(paths, top):
        if isinstance(result, InputError):
            failed = True
            if as_json:
                output.json_line({"source": str(source), "error": result.cause})
            else:
                output.lines(str(result), err=True)
            continue
        unanswered |= result.label is None
        if as_json:
            output.json_line({"source": str(source), **result.as_json()})
        else:
            output.lines(f"{source}\t{_columns(result)}")
    if unanswered and model.extractor.hint:
        output.lines(f"hint: {model.extractor.hint}", err=True)
    raise SystemExit(int(failed))


def _columns(prediction: signkiosk.Prediction) -> str:
    """The answer, and then the other guesses."""
    if isinstance(prediction, signkiosk.SeveralSigns):
        signs = (f"{sign.label or '?'} {sign.confidence:.0%} at {sign.start:.1f} s" for sign in prediction.signs)
        return f"several signs\t({', '.join(signs)})"
    if not prediction.top:
        return f"{NO_SIGN}\t(no hand is signing)"
    guesses = [f"{label} {confidence:.0%}" for label, confidence in prediction.top]
    answer = guesses.pop(0) if prediction.label else NO_SIGN
    return f"{answer}\t({', '.join(guesses)})" if guesses else answer
