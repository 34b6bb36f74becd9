"""`python -m signkiosk`"""

from signkiosk.cli import main

main(prog_name="signkiosk")
