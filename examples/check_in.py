"""A clinic's check-in: `python examples/check_in.py SOURCE LETTERS_MODEL WORDS_MODEL`.

SOURCE is a camera's number or a video file. It asks each visitor for a surname, a birth year and a reason.
"""

import sys

import signkiosk

SURNAMES = ["Ali", "Bailey", "Miller", "O'Brien", "Way"]
REASONS = ["doctor", "medicine", "help", "accident", "change", "forget", "work", "paper", "time", "wrong", "yes", "no"]
STEPS = [
    {"spelling": SURNAMES, "prompt": "Spell your last name"},
    {"digits": 4, "prompt": "Sign the year of your birth"},
    {"signs": REASONS, "prompt": "How can we help?"},
]

if __name__ == "__main__":
    source, *model_files = sys.argv[1:]
    stream, answers = signkiosk.load(model_files).stream(leave_after=6), []
    stream.expect(**STEPS[0])
    for event in stream.events(source):
        if event.event in ("arrive", "leave", "not_understood"):
            print(event.event, event.reason or "")
        if event.event == "answer" and len(answers) < len(STEPS):
            answers.append(event.label)
            if len(answers) == len(STEPS):
                print("checked in:", *answers)
            else:
                stream.expect(**STEPS[len(answers)])
        elif event.event == "leave":
            answers = []
            stream.expect(**STEPS[0])
