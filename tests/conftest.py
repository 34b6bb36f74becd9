import os
from pathlib import Path

import hypothesis
import pytest
from filelock import FileLock

import signkiosk
from signkiosk import drawn
from signkiosk_export.cache import cache_folder
from signkiosk_export.pretrained import pretrained_graphs, tracker
from tests.support import SKINS, WORDS, cli, word_frames, write_clip, write_picture

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("quick")

IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """A scratch folder that all of xdist's workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if IS_WORKER else own


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory, common):
    """Features go to a scratch cache. Downloaded and converted networks are shared with the user's."""
    shared, own = cache_folder(), tmp_path_factory.mktemp("cache")
    for name in ("graphs", "mediapipe-0.10.21"):
        (shared / name).mkdir(parents=True, exist_ok=True)
        (own / name).symlink_to(shared / name)
    os.environ["SIGNKIOSK_CACHE"] = str(own)
    os.environ.pop("SIGNKIOSK_MODEL", None)
    if IS_WORKER:  # else each would convert them, and could replace graphs that another has already exported
        with FileLock(common / "graphs.lock"):
            pretrained_graphs(tracker.FILES)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("SIGNKIOSK_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"the real data is not at {folder}; set SIGNKIOSK_DATA")
    return folder


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    for name in ("letters", "words", "dictionary"):
        cli("export", name, "--out", folder / f"{name}.signkiosk")
    return folder


@pytest.fixture(scope="session")
def letters(shipped):
    return signkiosk.load(shipped / "letters.signkiosk", allow="a-z", threads=1)


@pytest.fixture(scope="session")
def words(shipped):
    return signkiosk.load(shipped / "words.signkiosk", threads=1)


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    """Three drawn letters, by four drawn signers, twice each."""
    folder = tmp_path_factory.mktemp("data") / "pictures"
    for letter in "blv":
        for signer, skin in enumerate(SKINS):
            for take in range(2):
                picture = drawn.draw(letter, (160, 160), wrist=(0.42 + 0.05 * take, 0.88), palm=0.38, skin=skin)
                write_picture(folder / letter / f"signer{signer}@20270101-00000{take}.png", picture)
    return folder


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "clips"
    for word in WORDS:
        for signer in range(4):
            frames = word_frames(word, signer, seconds=0.9 + 0.2 * signer, phase=signer)
            write_clip(folder / word / f"signer{signer}@20270101-000000.mp4", frames)
    return folder


@pytest.fixture(scope="session")
def trained(common, pictures, clips):
    """A recipe's run folder and model file, from a small real training through the command line, done once."""
    settings = {
        "static-paper": (pictures, 0, 12),
        "static-compact": (pictures, 0, 40),
        "letters": (pictures, 2, 60),
        "words-paper": (clips, 0, 60),
        "words-hands": (clips, 0, 60),
        "words": (clips, 0, 150),
    }

    def make(recipe):
        data, folds, epochs = settings[recipe]
        run, model = common / recipe / "run", common / recipe / "run.signkiosk"
        chosen = () if recipe in ("letters", "words") else ("--recipe", recipe)
        with FileLock(common / f"{recipe}.lock"):
            if not model.exists():
                cli("train", data, *chosen, "--folds", folds, "--epochs", epochs, "--jobs", 1, "--out", run)
                cli("export", run, "--out", model)
        return run, model

    return make
