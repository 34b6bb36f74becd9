"""`signkiosk doctor`"""

import click

from signkiosk.cli import options, output
from signkiosk.diagnosis import diagnose


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check libraries, devices and cameras.

    Each fault comes with its remedy.
    """
    faults = 0
    for finding in diagnose():
        faults += bool(finding.remedy)
        if as_json:
            output.json_line(finding._asdict())
        else:
            output.lines(f"{'FAULT' if finding.remedy else 'ok':<6} {finding.subject:<13} {finding.state}")
            if finding.remedy:
                output.lines(f"{'':<20} remedy: {finding.remedy}")
    raise SystemExit(1 if faults else 0)
