"""A run's report: one HTML file that needs nothing else."""

from pathlib import Path

import jinja2

from signkiosk import atomic
from signkiosk.scoring import describe
from signkiosk_train.outcome import Outcome
from signkiosk_train.report import charts, examples, plain_answers
from signkiosk_train.run_folder import REPORT


def write_report(run: Path, outcome: Outcome) -> None:
    """Write `report.html` into the run folder."""
    summary, signs = outcome.summary(), plain_answers.sign_scores(outcome)
    figures = {"Learning curves": charts.learning_curves({name: r.curve for name, r in outcome.results.items()})}
    if summary.folds:
        figures["Scores by fold"] = charts.fold_scores(summary.folds)
        figures["Confusion matrix"] = charts.confusion(*outcome.answers(outcome.headline), outcome.names)
    figures |= examples.illustrate(run, outcome)
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    page = pages.get_template("report.html").render(
        summary=summary,
        verdict=plain_answers.verdict(outcome, summary.accuracy),
        signs=signs,
        advice=list(plain_answers.what_to_record(outcome, signs)),
        headlines=[describe(score) for score in summary.accuracy],
        settings=outcome.settings,
        data=outcome.survey.data,
        notes=outcome.survey.notes,
        figures={title: charts.as_data_url(figure) for title, figure in figures.items()},
    )
    atomic.write(run / REPORT, page.encode(errors="backslashreplace"))
