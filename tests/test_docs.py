"""Code blocks under a `<!-- run -->` line are run, in a folder laid out as `make demo` leaves the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from signkiosk_train import workers
from signkiosk_train.recipes import RECIPES
from tests.support import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.name}-{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"<!-- run -->\n```(\w+)\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, shipped, pictures):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(shipped, folder / "models", copy_function=os.link)
    shutil.copytree(pictures, folder / "signs", ignore=shutil.ignore_patterns("signer[23]*"))
    subprocess.run([sys.executable, ROOT / "examples/draw_samples.py", folder / "models/samples"], check=True)
    return folder


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, tmp_path, checkout, monkeypatch):
    """Commands run in this process, which has already imported TensorFlow, and train only briefly."""
    language, code = EXAMPLES[name]
    monkeypatch.chdir(shutil.copytree(checkout, tmp_path / "checkout", copy_function=os.link))
    monkeypatch.setattr(workers, "usable_cores", lambda: 1)
    monkeypatch.setitem(RECIPES, "letters", replace(RECIPES["letters"], min_steps=0))
    if language == "python":
        assert subprocess.check_output([sys.executable, "-c", code])
        return
    for line in code.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "signkiosk"
        assert cli(*arguments).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
