"""The one owner of the visit, the step, the text and the camera's state.

Every change to them also queues an event, so the screen and a listener cannot disagree.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from signkiosk.head import Guess, Prediction
from signkiosk.labels import DELETE, SPACE, label_key
from signkiosk.live.answers import answer_from_sign, answer_from_word
from signkiosk.live.events import Event, Reason
from signkiosk.live.problems import Problems
from signkiosk.live.state import CameraState, State
from signkiosk.live.timeouts import Timeouts
from signkiosk.live.transcript import Transcript
from signkiosk.live.visits import Visit
from signkiosk.perception import Presence
from signkiosk.readers.base import Candidate, Reader, Retraction
from signkiosk.readers.step import MAX_LETTERS, Step

STALL_S = 1.5
"""Without a frame for this long, a half-seen sign is forgotten."""


class Session:
    """Takes records and the visitor's actions, and queues events. Times are seconds of stream time."""

    def __init__(self, reader: Reader, timeouts: Timeouts, *, spelling: bool) -> None:
        self.time = 0.0
        self.camera: CameraState = "waiting"
        self.reader, self._spelling, self._timeouts = reader, spelling, timeouts
        self._step = Step()
        self._visit = Visit(timeouts)
        self._transcript = Transcript()
        self._unsure: Candidate | None = None
        self._reason: Reason | None = None
        self._paused = False
        self._last_frame: float | None = None
        self._last_input = self._ignore_until = -math.inf
        self._problems = Problems()
        self._queue: deque[Event] = deque()

    @property
    def watching(self) -> bool:
        """Whether a source has given a frame, and has not ended or failed since."""
        return self._last_frame is not None

    def state(self) -> State:
        """A snapshot, which any thread may read."""
        choices = tuple(guess.label for guess in self._unsure.prediction.top) if self._unsure else ()
        return State(
            camera=self.camera,
            present=self._visit.present,
            transcript=self._transcript.text,
            choices=choices,
            reason=self._problems.lasting or self._reason,
            step=self._step.kind,
            prompt=self._step.prompt,
            menu=self._step.menu,
            digits=self._step.digits,
            spelling=self._spelling,
            paused=self._paused,
        )

    def take_events(self) -> Iterator[Event]:
        """The queued events in order, with any that are queued meanwhile."""
        while self._queue:
            yield self._queue.popleft()

    # What the source does.

    def see(self, record: Any, presence: Presence, time: float) -> None:
        """One frame. A time that is before the last one's starts a new source."""
        self._advance(time)
        self._problems.see(presence, time)
        if self._visit.is_somebody_else(presence, time):
            self._end_visit(answer=False)
        candidates = self.reader.read(record)
        if presence.from_motion and self.reader.active:
            self._touch()
        if self._visit.update(presence, time):
            self._emit(Event("arrive", self.time))
        self._accept(candidates)
        self._report_lasting_problem()
        if self._visit.has_left(time):
            self._end_visit(answer=True)
        if self.reader.active or self._paused:
            self._last_input = time
        if self._transcript.letters and time - self._last_input > self._allowed_pause():
            self._finish_word()

    def finish(self) -> None:
        """The source has ended, so what is under way is complete."""
        self._accept(self.reader.flush())
        self._end_visit(answer=True)
        self._interrupt()

    def lose_camera(self, time: float) -> None:
        """The source has failed. The word may be incomplete, so it is no answer."""
        if self.camera == "ok":
            self.camera, self.time = "lost", max(time, self.time)
            self._emit(Event("camera_lost", self.time))
            self._interrupt()

    # What the application and the visitor do.

    def expect(self, step: Step, reader: Reader, *, spelling: bool) -> None:
        """Begin a step with an empty text."""
        self.clear()
        self._step, self.reader, self._spelling = step, reader, spelling

    def undo(self) -> None:
        """Dismiss the choices if there are any, else take back the last letter or sign."""
        dismissing = self._unsure is not None
        self.reject()
        if not dismissing:
            self.reader.commit()
            self._take_back()

    def pick(self, label: str) -> bool:
        """Accept one of the choices as the sign that was meant. False if it is not one of them."""
        unsure = self._unsure
        if unsure is None or label not in self.state().choices:
            return False
        self._touch()
        self.reader.commit()
        self._add(Candidate(Prediction(label, 1.0, (Guess(label, 1.0),)), unsure.start, unsure.end))
        return True

    def reject(self) -> None:
        """Dismiss the choices: none of them was meant."""
        self._touch()
        self._unsure = self._reason = None

    def done(self) -> None:
        """End the word or sign now, without waiting for a pause."""
        self._touch()
        self._finish_word()

    def clear(self) -> None:
        """Empty the text, and drop what is being signed."""
        self._clear_text()
        self._unsure = self._reason = None
        self._ignore_what_has_begun()

    def pause(self, paused: bool) -> None:
        """While paused, signs are still guessed but change nothing, and the word stays open. A `leave` ends it."""
        self._touch()
        if self._paused and not paused:
            self._ignore_what_has_begun()
        self._paused = paused

    # Time and the visit.

    def _advance(self, time: float) -> None:
        gap = 0.0 if self._last_frame is None else time - self._last_frame
        if gap < 0 or gap > self._timeouts.leave_after:
            self._interrupt()
        elif gap > STALL_S:
            self.reader.reset()
            self._last_input = time  # the visitor may not have paused at all
        self.time = self._last_frame = time
        if self.camera == "lost":
            self._emit(Event("camera_back", self.time))
        self.camera = "ok"

    def _interrupt(self) -> None:
        self._end_visit(answer=False)
        self.reader.reset()
        self._problems = Problems()
        self._last_frame, self._ignore_until = None, -math.inf

    def _end_visit(self, *, answer: bool) -> None:
        if self._visit.present:
            self._close_word(answer=answer)
            self._emit(Event("leave", self.time))
            self._paused = False
        self._visit, self._transcript = Visit(self._timeouts), Transcript()
        self._unsure = self._reason = None

    def _touch(self) -> None:
        self._last_input = self.time
        if self._visit.present:
            self._visit.confirm(self.time)

    def _ignore_what_has_begun(self) -> None:
        self.reader.commit()
        if self._last_frame is not None:
            self._ignore_until = self._last_frame

    def _allowed_pause(self) -> float:
        unfinished = self._unsure is not None or len(self._transcript.letters) < self._step.digits
        return max(self._timeouts.word_pause, self._timeouts.unfinished_pause if unfinished else 0)

    # The text.

    def _accept(self, candidates: Sequence[Candidate | Retraction]) -> None:
        for candidate in candidates:
            if isinstance(candidate, Retraction):
                self._retract(candidate.since)
                continue
            self._problems.found(self.time)
            if self._paused or candidate.start <= self._ignore_until:
                continue
            if not self._visit.present:
                self._emit(Event("arrive", self.time))
            self._visit.confirm(self.time)
            self._last_input = self.time
            if candidate.label:
                self._add(candidate)
            else:
                self._unsure = candidate
                problem = self._problems.during(candidate.start, candidate.end)
                self._emit(Event.about("not_understood", self.time, candidate, problem or "unsure"))

    def _add(self, sign: Candidate) -> None:
        self._unsure = self._reason = None
        edits = self._spelling and label_key(sign.label) in (SPACE, DELETE)
        if self._step.kind != "free" and not self._transcript.letters and not edits:
            self._clear_text()  # a new attempt at the answer
        self._emit(event := Event.about("sign", self.time, sign))
        if self._spelling:
            self._spell(sign)
        else:
            self._transcript.add_word(sign)
            if self._step.menu:
                self._emit(answer_from_sign(event, self._step))

    def _spell(self, letter: Candidate) -> None:
        key, letters = label_key(letter.label), self._transcript.letters
        if key == DELETE:
            self._take_back()
        elif key != SPACE:
            letters.append(letter)
        elif self._step.kind == "free":
            self._close_word(answer=False)
        elif letters:  # an answer may have several words
            letters.append(Candidate(Prediction(" ", letter.prediction.confidence), letter.start, letter.end))
        if len(self._transcript.letters) >= MAX_LETTERS:
            self._close_word(answer=True)

    def _retract(self, since: float) -> None:
        while self._transcript.letters and self._transcript.letters[-1].start >= since:
            self._take_back()

    def _take_back(self) -> None:
        if label := self._transcript.undo():
            self._emit(Event("undo", self.time, label))

    def _clear_text(self) -> None:
        if self._transcript.text:
            self._transcript = Transcript()
            self._emit(Event("clear", self.time))

    def _finish_word(self) -> None:
        self._accept(self.reader.flush())
        self._close_word(answer=True)

    def _close_word(self, *, answer: bool) -> None:
        if not (letters := self._transcript.letters):
            return
        final = self.reader.transcribe(letters)
        self._transcript.close_word(final)
        self.reader.commit()
        self._unsure = self._reason = None
        self._emit(word := Event("word", self.time, *final, letters[0].start, letters[-1].end, (final,)))
        if answer and self._step.kind != "free":
            self._emit(answer_from_word(word, letters, self._step, self.reader))

    def _report_lasting_problem(self) -> None:
        """The screen shows it even if nobody can be seen, as in the dark. An event needs a visit."""
        problem = None if self.reader.active else self._problems.newly_lasting()
        if problem and self._visit.present and not self._paused:  # not by `_emit`, whose reason would outlast it
            self._queue.append(Event("not_understood", self.time, None, 0.0, self.time, self.time, reason=problem))

    def _emit(self, event: Event) -> None:
        self._reason = event.reason or self._reason
        self._queue.append(event)
