"""The tracker's constants. Heads are trained on what it gives, so a change here calls for training them again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackerConfig:
    """Names end in their unit: `_s` is seconds, `_px` pixels, `_faces` widths of a face, `_levels` grey levels.

    `_rois` is sides of a hand's region of interest, and `_ratio` a ratio of sizes. Scores run from 0 to 1.
    """

    # The landmark network's presence score.
    follow_presence: float = 0.5
    """A hand that is being followed is kept above this."""
    new_presence: float = 0.6
    """A new hand must reach this."""
    doubtful_presence: float = 0.8
    """Under this, it may be a forearm or a neck. The full network must pass it to vouch for a new hand."""
    sure_presence: float = 0.92
    """Above this it is surely a hand, and no knee or ear."""
    certain_presence: float = 0.96
    """In a still picture it takes this to be a hand near a face, or to do without the full network."""
    same_hand_rois: float = 0.085
    """Two sets of landmarks that are this near, on average, are of one hand."""
    agreement_rois: float = 0.035
    """Two looks at a hand that are this near confirm each other."""
    smallest_hand_px: int = 40
    """Under this side of its region, a hand's fingers cannot be told apart."""

    # The detectors' scores, and the size at which they look.
    face_score: float = 0.55
    sure_face_score: float = 0.8
    """Flowers, treetops and whole bodies can pass for a face under this."""
    rival_face_margin: float = 0.25
    """A further face counts if its score is within this of the best."""
    palm_score: float = 0.38
    doubtful_palm_score: float = 0.2
    """For a closer look, where the landmark network has the last word."""
    search_face_px: int = 31
    """The palm detector sees a person at this width of the face."""
    closer_face_px: int = 45

    # The body, from the face's centre.
    waist_faces: float = 2.7
    """A hand below this is resting."""
    lowest_sign_faces: float = 3.1
    """Some words are signed a little below the waist, but no letters."""
    lowest_hand_faces: float = 3.2
    """A hand below this is not worth following."""
    reach_faces: float = 4.0
    """Sideways."""
    usual_palm_faces: float = 0.8
    smallest_palm_faces: float = 0.33
    largest_hand_faces: float = 3.6
    """Of its region; about 1.6 is usual."""

    # Who signs.
    max_people: int = 3
    as_near_ratio: float = 0.72
    """A face or hand at least this large, against another, is about as near to the camera."""
    too_far_ratio: float = 0.35
    """Somebody whose face is smaller than this, against the largest, is never the signer."""
    sway_rois_a_second: float = 0.35
    """Hands that move more slowly than this are not signing."""
    signing_rois: float = 0.08
    """It takes this much recent motion to become the signer."""
    motion_memory_s: float = 0.7
    """The time constant with which motion is forgotten."""
    takeover_ratio: float = 2.0
    """A rival must be this many times as prominent as the signer."""
    turn_s: float = 4.0
    """For this long after moving, the signer keeps the turn against anybody who stands further off."""

    # What is skipped.
    change_levels: int = 14
    """A cell of a thumbnail has changed if it differs by more. Sensor noise averages out to less."""
    alike_levels: int = 12
    """A hand has kept its shape if its patch differs by less, as a root mean square."""
    leading_alike_levels: int = 10
    """The same for the higher hand, which may be spelling."""
    carry_s: float = 0.17
    """For this long after a hand was read, optical flow may carry its landmarks while it keeps its shape."""
    leading_carry_s: float = 0.1
    held_s: float = 0.2
    """The higher hand counts as moving until it has been still for this long."""
    examine_s: float = 0.3
    """A sure hand is found afresh once it has been still for this long, and no more often."""
    face_interval_s: float = 0.6
    search_interval_s: float = 0.12
    """Between searches that find no hand. For a second hand, which most signs never bring, it grows with each."""
    longest_other_hand_interval_s: float = 0.36
    wide_search_interval_s: float = 0.6
    sweep_interval_s: float = 2.0
    """A still scene is searched this often, in case a hand was missed as it came."""
    memory_s: float = 1.0
    """A lost hand keeps its identity, and a lost face its place, for this long."""

    # Exposure.
    dim_levels: int = 110
    """A frame whose highlights are under this is amplified."""
    usual_highlight_levels: int = 200
    usual_face_levels: int = 185
    """Of its red channel."""


CONFIG = TrackerConfig()
