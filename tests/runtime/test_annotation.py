import numpy as np
import pytest

from signkiosk.media.clips import read_frames
from tests.support import cli, hand, wall, write_clip


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    frames = [wall()] * 25 + [hand("l")] * 25
    return write_clip(tmp_path_factory.mktemp("clip") / "in.mp4", [np.rot90(frame) for frame in frames])


def test_the_video_is_upright_in_time_and_shows_landmarks_and_events(clip, shipped, tmp_path):
    live = ["live", clip, "--rotate", 90, "--model", shipped / "letters.signkiosk", "--threads", 1]
    out = tmp_path / "out é.mp4"
    assert "sign l" in cli(*live, "--annotate", out).stdout
    frames = list(read_frames(out))
    assert (frames[0].picture.shape, frames[-1].time) == ((360, 480, 3), pytest.approx(2.9, abs=0.2))
    empty, signed = (next(frame.picture for frame in frames if frame.time > time) for time in (0.5, 1.8))
    is_blue = [np.abs(picture - np.array([255, 200, 92])).max(-1) < 50 for picture in (empty, signed)]
    assert is_blue[0].sum() == 0 < is_blue[1].sum()
    for row in (30, 355):  # the first event's and the text's
        assert empty[row, 1].max() > 100 > signed[row, 1].max()


def test_no_file_is_lost_or_left_half_written(clip, tmp_path):
    before, out = clip.read_bytes(), tmp_path / "out.mp4"
    assert "overwrite the source" in cli("live", clip, "--annotate", clip, status=2).stderr
    assert "must end in one of .mp4" in cli("live", clip, "--annotate", tmp_path / "out.txt", status=2).stderr
    out.write_bytes(b"older")
    assert "no such file" in cli("live", tmp_path / "gone.mp4", "--annotate", out, status=1).stderr
    assert (clip.read_bytes(), out.read_bytes(), list(tmp_path.iterdir())) == (before, b"older", [out])
