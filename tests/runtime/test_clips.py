import struct

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signkiosk
from signkiosk import InputError
from signkiosk.media.clips import read_frames
from signkiosk.media.pacing import Pacer
from tests.support import hand, word_frames, write_clip, write_picture

FRAMES = word_frames("wave", seconds=2)
FORMS = {
    "h264.mp4": {"codec": "libx264"},
    "h264.MOV": {"codec": "libx264"},
    "h264.mkv": {"codec": "libx264"},
    "moov first.mp4": {"codec": "libx264", "options": {"movflags": "faststart"}},
    "fragmented.mp4": {"codec": "libx264", "options": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc10.mp4": {"codec": "libx265", "pixels": "yuv420p10le"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "as a browser records.webm": {"codec": "libvpx", "options": {"live": "1"}},
    "av1.mkv": {"codec": "libsvtav1"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "moving.gif": {"codec": "gif", "pixels": "rgb8"},
    "with sound.mp4": {"codec": "libx264", "audio": True},
    "with sound.mkv": {"codec": "libx264", "audio": True},
    "really matroska.mp4": {"format": "matroska"},
    "手話 mañana.mp4": {},
}


def assert_same(frames, expected, tolerance=4):
    assert len(frames) == len(expected)
    assert max(np.abs(f.picture.astype(int) - e).mean() for f, e in zip(frames, expected, strict=True)) < tolerance


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_whole_and_is_refused_when_cut_off(name, tmp_path):
    path = write_clip(tmp_path / name, FRAMES, **FORMS[name])
    frames = list(read_frames(path))
    assert_same(frames, FRAMES, 25 if name.endswith("gif") else 4)
    assert np.allclose([frame.time for frame in frames], np.arange(50) / 25, atol=0.011)
    whole = path.read_bytes()
    for share in (0.3, 0.6, 0.95):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match="cut off"):
            list(read_frames(path))


def flag_rotation(path, quarters):
    cos, sin = (round(f(quarters * np.pi / 2)) << 16 for f in (np.cos, np.sin))
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_phone_s_rotation_flag(quarters, tmp_path):
    path = write_clip(tmp_path / "a.mp4", [np.rot90(frame, quarters) for frame in FRAMES])
    assert_same(list(read_frames(flag_rotation(path, quarters))), FRAMES)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_keeps_its_times(name, tmp_path):
    times = np.cumsum([0, *[0.02, 0.03, 0.11] * 5]).tolist()
    frames = read_frames(write_clip(tmp_path / name, FRAMES[:16], "libx264", times=times))
    assert np.allclose([frame.time for frame in frames], times, atol=0.002)


def test_a_name_that_is_not_utf_8(tmp_path):
    path = write_clip(tmp_path / "a.mp4", FRAMES).rename(tmp_path / "ma\udcf1ana.mp4")
    assert_same(list(read_frames(path)), FRAMES)


def test_odd_sizes(tmp_path):
    odd = [frame[:237, :319] for frame in FRAMES]
    assert_same(list(read_frames(write_clip(tmp_path / "a.webm", odd, "libvpx-vp9"))), odd)


@pytest.mark.parametrize("declared", [0, 7, 10**7, -1])
def test_a_wrong_frame_count_in_the_header(declared, tmp_path):
    data = bytearray((path := write_clip(tmp_path / "a.avi", FRAMES, "mjpeg", "yuvj420p")).read_bytes())
    for offset in (data.index(b"avih") + 24, data.index(b"strh") + 40):
        struct.pack_into("<i", data, offset, declared)
    path.write_bytes(data)
    assert_same(list(read_frames(path)), FRAMES)


@pytest.mark.parametrize("track_header_too", [True, False], ids=["newer FFmpeg", "older FFmpeg"])
def test_a_clip_trimmed_by_an_edit_list_is_not_taken_for_damaged(track_header_too, tmp_path):
    data = bytearray((path := write_clip(tmp_path / "a.mp4", FRAMES * 2, "libx264")).read_bytes())
    for at in (data.index(b"elst") + 12, data.index(b"tkhd") + 24)[: 1 + track_header_too]:
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] // 4)
    path.write_bytes(data)
    assert_same(list(read_frames(path)), FRAMES[:25])


def test_a_clip_whose_start_was_trimmed_between_key_frames(tmp_path):
    path = write_clip(tmp_path / "a.mp4", FRAMES, "libx264", times=(np.arange(-20, 30) / 25).tolist())
    assert_same(list(read_frames(path)), FRAMES[20:])


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "mjpeg.avi", "moving.gif"])
def test_bytes_after_the_end_are_not_taken_for_damage(name, tmp_path):
    path = write_clip(tmp_path / name, FRAMES[:9], **FORMS[name])
    path.write_bytes(path.read_bytes() + b"madewithsomeapp " * 9)
    assert len(list(read_frames(path))) == 9


def squeezed(path, aspect, frames=FRAMES[:4]):
    shrink = {"fx": min(1 / aspect, 1), "fy": min(aspect, 1)}
    return write_clip(path, [cv2.resize(frame, None, **shrink) for frame in frames], "libx264", aspect=aspect)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("aspect", [2, 4 / 3, 0.5])
def test_pixels_that_are_not_square_are_stretched(aspect, name, tmp_path):
    assert_same(list(read_frames(squeezed(tmp_path / name, aspect))), FRAMES[:4])


def test_pixels_that_are_not_square_in_a_clip_that_is_sideways(tmp_path):
    path = squeezed(tmp_path / "a.mp4", 2, [np.rot90(frame).copy() for frame in FRAMES[:4]])
    assert_same(list(read_frames(flag_rotation(path, 1))), FRAMES[:4])


def test_the_limit_counts_stretched_pixels(tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        next(
            read_frames(write_clip(tmp_path / "a.mp4", [np.zeros((720, 1280, 3), np.uint8)] * 2, "libx264", aspect=50))
        )


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("codec", ["libx264", "libvpx-vp9"])
def test_garbled_frames_are_not_passed_over(codec, name, tmp_path):
    data = bytearray((path := write_clip(tmp_path / name, FRAMES, codec)).read_bytes())
    with av.open(str(path)) as file:
        for packet in [packet for packet in file.demux() if packet.size][20:30]:
            at = data.index(bytes(packet), packet.pos)
            data[at : at + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        list(read_frames(path))


def test_a_span_is_cut_by_time_and_must_lie_in_its_file(tmp_path):
    path = write_clip(tmp_path / "a.mp4", FRAMES, rate=50)
    assert_same(list(read_frames(path, (0.2, 0.6))), FRAMES[10:30])
    assert len(list(read_frames(path, (0.2, 0.201)))) == 1
    for span in ((0.5, 2.0), (3.0, np.inf)):
        with pytest.raises(InputError, match="outside"):
            list(read_frames(path, span))


def test_a_clip_over_the_limit_is_refused_before_any_frame(tmp_path):
    path = write_clip(tmp_path / "a.mkv", FRAMES[:3], "libx264", times=[0, 2000, 4000])
    with pytest.raises(InputError, match="limit of 60 minutes"):
        next(read_frames(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<html>404</html>", "web page"),
        (b"#EXTM3U\nother.ts\n", "not an MP4"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "not an MP4"),
        (b"#EXTfree\nother.ts\n", "cut off"),
        (b"\0\0\0\x10ftypisom\0\0\0\0", "damaged"),
    ],
)
def test_files_that_are_no_clips(content, cause, tmp_path):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.mp4: .*{cause}"):
        list(read_frames(tmp_path / "a.mp4"))


def test_the_wrong_kind_of_input_for_a_model(tmp_path, words):
    for picture in (write_picture(tmp_path / "a.jpg", hand("l")), hand("l")):
        with pytest.raises(InputError, match="picture, and this model reads clips"):
            words.predict(picture)
    with pytest.raises(InputError, match="is a clip, and this model reads pictures"):
        signkiosk.load().predict(write_clip(tmp_path / "a.mp4", FRAMES))


def test_a_spelt_clip_is_known_by_its_content(tmp_path, letters):
    upload = write_clip(tmp_path / "a.mp4", [hand("b")] * 20 + [hand("y")] * 20).rename(tmp_path / "upload")
    assert letters.predict(upload).label == "by"


@given(st.floats(12.5, 240), st.floats(-1e6, 1e6))
def test_pacing_gives_the_same_rate_from_any_camera(rate, origin):
    pacer = Pacer(12.5)
    assert 110 <= sum(pacer.due(origin + time) for time in np.arange(0, 10, 1 / rate)) <= 127
