"""`train --set KEY=VALUE`: a recipe with some of its settings changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from signkiosk.errors import UsageError
from signkiosk_train.recipes.recipe import Recipe, Setting

_RANGES: dict[str, click.ParamType[Any]] = {
    "batch_size": click.IntRange(2, 4096),  # batch normalisation needs two examples
    "dropout": click.FloatRange(0, 1, max_open=True),
    "learning_rate": click.FloatRange(0, 1, min_open=True),
    "speller_epochs": click.IntRange(0, 1000),
}


def with_overrides(recipe: Recipe, assignments: Iterable[str]) -> Recipe:
    """Each assignment is `KEY=VALUE`. A switch takes true or false, on or off, 1 or 0."""
    settings = recipe.settings
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if key not in settings or not text:
            known = ", ".join(f"{name}={str(value).lower()}" for name, value in recipe.settings.items())
            raise UsageError(f"cannot set {assignment!r}: the settings of {recipe.name} are {known}")
        settings[key] = _parse(key, text, settings[key])
    if "speller_epochs" in settings:
        recipe = replace(recipe, speller_epochs=int(settings.pop("speller_epochs")))
    return replace(recipe, batch_size=int(settings.pop("batch_size")), hyperparameters=settings)


def _parse(key: str, text: str, default: Setting) -> Setting:
    try:
        value: Setting = _RANGES.get(key, click.types.convert_type(type(default)))(text)
    except click.BadParameter as error:
        raise UsageError(f"cannot set {key}: {error.message}") from error
    if value != value:  # NaN passes any range
        raise UsageError(f"cannot set {key}: {text!r} is not a number")
    return value
