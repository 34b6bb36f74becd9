"""The recipes. A new one is an entry here; export and the command line need no change."""

from signkiosk.datasets import DataSet
from signkiosk.errors import UsageError
from signkiosk.manifest import Calibration
from signkiosk.media.files import is_clip
from signkiosk_train.recipes.augment import augmented_copies, mirrored_clip
from signkiosk_train.recipes.close_ups import CloseUps, surroundings
from signkiosk_train.recipes.hand_crops import HandCropBatches
from signkiosk_train.recipes.handshapes import Handshapes
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.recipes.signs import Signs

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "static-paper",
            "pixels",
            "static:paper",
            epochs=30,
            hyperparameters={"learning_rate": 1e-3, "dropout": 0.5, "hog": True, "cbam": True},
        ),
        Recipe(
            "static-compact",
            "pixels",
            "static:compact",
            epochs=40,
            hyperparameters={"learning_rate": 2e-3, "dropout": 0.2, "hog": True, "cbam": True},
            min_steps=600,
            sampler=CloseUps,
            augment_picture=surroundings,
            uncalibrated=Calibration(predict=0.4),
        ),
        Recipe(
            "words-paper",
            "backbone",
            "lstm:paper",
            epochs=150,
            hyperparameters={"learning_rate": 1e-3, "dropout": 0.7, "attention": True},
        ),
        Recipe(
            "words-hands",
            "hand_crops",
            "lstm:hands",
            epochs=100,
            hyperparameters={"learning_rate": 3e-3, "dropout": 0.2, "attention": True},
            min_steps=500,
            mixup=0.5,
            sampler=HandCropBatches,
            augment_clip=mirrored_clip,
            uncalibrated=Calibration(temperature=0.6, predict=0.1),
        ),
        Recipe(
            "letters",
            "letters",
            "poses:letters",
            epochs=50,
            hyperparameters={"learning_rate": 3e-3, "dropout": 0.2},
            mixup=0.2,
            batch_size=128,
            min_steps=600,
            sampler=Handshapes,
            augment_picture=augmented_copies,
            uncalibrated=Calibration(temperature=0.7, predict=0.15),
            invents_no_sign=True,
            speller_epochs=11,
        ),
        Recipe(
            "words",
            "motion",
            "sequence:words",
            epochs=70,
            hyperparameters={"learning_rate": 3e-3, "dropout": 0.2},
            min_steps=500,
            mixup=0.3,
            sampler=Signs,
            augment_clip=mirrored_clip,
            uncalibrated=Calibration(temperature=0.6, predict=0.1),
            invents_no_sign=True,
        ),
    )
}


def choose_recipe(name: str | None, data: DataSet) -> Recipe:
    """The named recipe, or else `words` for clips and `letters` for pictures. Examples of "no sign" do not count."""
    if name is None:
        are_clips = [is_clip(sample.path) for sample in data.samples if sample.label is not None]
        name = "words" if 2 * sum(are_clips) > len(are_clips) else "letters"
    if name not in RECIPES:
        raise UsageError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")
    return RECIPES[name]
