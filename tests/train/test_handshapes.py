"""What the head of `letters` is given, in training and at run time."""

import numpy as np
import pytest

from signkiosk.extractors.letters import Letters
from signkiosk_train.recipes.handshapes import Handshapes
from signkiosk_train.recipes.recipe import Examples
from tests.spelt import moving, pose


def still(sign, **turned):
    return moving([(0, pose(sign, **turned))])["hands"][0]


def test_only_the_full_network_s_embedding_is_read():
    hands = still("b")
    hands["embedding"][0] = 1
    assert not Letters.encode(hands)["embeddings"].any()
    hands["by_full"][0] = True
    assert Letters.encode(hands)["embeddings"].mean(-1).tolist() == [[1, 0], [1, 0]]


def test_a_mistracked_copy_teaches_no_sign_and_a_turned_one_its_label():
    copies = [np.stack([still("b"), still("b", turn=(20, 10, 30))]), np.stack([still("v"), still("a")])]
    sampler = Handshapes(Examples(copies, np.array([0, 1]), no_sign=2), Letters)
    shares = [(sampler.batch(np.full(3000, sign), np.random.default_rng(0))[1] == 2).mean() for sign in (0, 1)]
    assert shares == pytest.approx([0.04, 0.52], abs=0.03)
