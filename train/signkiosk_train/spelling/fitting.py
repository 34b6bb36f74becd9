"""Train one fold's sequence reader, and read the clips that the fold holds out."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.labels import known_twins
from signkiosk.preprocess import spelling
from signkiosk.spelling.decoding import Decoder
from signkiosk.spelling.fusion import held_poses
from signkiosk.spelling.orthography import Orthography
from signkiosk_export.framework import keras, muted
from signkiosk_export.inference import infer
from signkiosk_export.trained import SPELLER_NETWORK
from signkiosk_train import run_folder
from signkiosk_train.fitting import reseed, restore_checkpoint, save_checkpoint
from signkiosk_train.networks.speller import speller
from signkiosk_train.spelling import batches, material
from signkiosk_train.spelling.alphabet import Alphabet
from signkiosk_train.spelling.plan import SpellerPlan
from signkiosk_train.splits import Fold
from signkiosk_train.survey import Item

_PADDED_TO = 256  # steps; each new length is compiled anew


def train_speller(
    plan: SpellerPlan, fold: Fold, stills: Sequence[Item], head: keras.Model, labels: list[str], seed: int, folder: Path
) -> None:
    """Write the network, and what it and the `head` read in each held-out clip, into the fold's folder."""
    orthography = Orthography(labels)
    clips = [material.as_clip(item, orthography) for item in plan.training(fold)]
    clips = [clip for clip in clips if clip.path.seen.sum() > max(len(clip.text), 1)]
    alphabet = material.alphabet_of(labels, material.still_handshapes(stills, labels), clips)
    checkpoint = folder / "speller-checkpoint.npz"
    network = _fit(alphabet, clips, plan.epochs, seed, checkpoint)
    with atomic.replacing(folder / SPELLER_NETWORK) as scratch:
        network.save(scratch)
    decoder = Decoder(labels, labels, known_twins("ASL", labels) if alphabet.is_asl else [])
    readings = [_read(network, head, decoder, np.load(item.observations)[0]) for item in plan.held_out(fold)]
    run_folder.write_json(folder / run_folder.READINGS, readings)
    checkpoint.unlink(missing_ok=True)


def _fit(alphabet: Alphabet, clips: list[batches.Clip], epochs: int, seed: int, checkpoint: Path) -> keras.Model:
    network, trainer = speller(len(alphabet.labels), epochs * batches.BATCHES)
    reseed(trainer, seed)
    trainer.optimizer.build(trainer.trainable_variables)
    state = [*trainer.variables, *trainer.optimizer.variables]
    losses, name = restore_checkpoint(checkpoint, state), f"{checkpoint.parent.name}, sequence reader"
    with tqdm(desc=name, total=epochs, initial=len(losses), unit="epoch", disable=None, leave=False) as bar:
        for epoch in range(len(losses) + 1, epochs + 1):
            drawn = batches.epoch(alphabet, clips, np.random.default_rng([seed, epoch]))
            with muted():
                loss = float(np.mean([trainer.train_on_batch({"steps": steps}, targets) for steps, targets in drawn]))
            losses.append([loss])
            save_checkpoint(checkpoint, state, losses)
            bar.update()
            if bar.disable:
                tqdm.write(f"{name}: epoch {epoch} of {epochs}, loss {loss:.3f}", sys.stderr)
    return network


def _read(network: keras.Model, head: keras.Model, decoder: Decoder, records: Array) -> str:
    path, counts = spelling.condensed(spelling.spelling_hand(records))
    if not path.seen.any():
        return ""
    steps = np.pad(spelling.features(path, counts), ((0, -len(counts) % _PADDED_TO), (0, 0)))
    logits = infer(network, {"steps": steps[None]})[0, : len(counts)]
    held = held_poses(records, counts, head.predict_on_batch)
    return "".join(letter.label for letter in decoder.letters(logits, path, counts, 0, held))
