"""Teach a file that has no sign encoder: it keeps a description of each example."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Decider, Prediction
from signkiosk.manifest import Manifest, NamedVectors, Taught
from signkiosk.sketching import looks_like
from signkiosk.taught import TaughtSigns, descriptors
from signkiosk.teaching.learner import Example, Learner

_KEPT_EXAMPLES = 48  # of a label at each teaching; every input is compared with them all
_ENOUGH_LABELS = 20  # a head with fewer is sure of signs that it never saw


class ExampleLearner(Learner):
    """For `letters`, and for heads that `train` made or that were released before the encoder."""

    def predictions(self, manifest: Manifest, examples: Iterable[Example]) -> list[Prediction]:
        decider, taught = Decider(manifest), manifest.taught and TaughtSigns(manifest)
        return [
            decider.predict(taught.logits(one.observation, one.output) if taught else one.output) for one in examples
        ]

    def _describe(self, observation: Array, output: Array) -> Array:
        plain: Array = descriptors(observation, output)[0]
        return plain

    def _same_sign(self, examples: Sequence[Example]) -> str | None:
        """A still head names almost any pose, so there the examples must also look like the label's sketch."""
        examples = _spread(examples)
        label = self._sure_label(examples)
        if label is None or self.recogniser.kind.reads_clips or label not in self.before.sketches:
            return label if len(self.before.labels) >= _ENOUGH_LABELS else None
        alike = [looks_like(example.observation, self.before.sketches[label]) for example in examples]
        return label if np.mean(alike) > 0.5 else None

    def _with(self, manifest: Manifest, examples: Sequence[Example]) -> Manifest:
        """A twin keeps no examples, as they would draw in the older label's signs."""
        earlier = self.before.taught
        outputs = earlier.head_outputs if earlier else [*self.before.labels, *[None] * self.before.no_sign_output]
        kept = list(zip(earlier.examples.names, earlier.examples.matrix(), strict=True)) if earlier else []
        kept = [(name, row) for name, row in kept if name is None or name in manifest.labels]
        twins = {newer for older, newer in manifest.twins if older in self.before.labels} - set(self.before.labels)
        for name in dict.fromkeys(example.name for example in examples if example.name not in twins):
            kept += [(name, one.description) for one in _spread([one for one in examples if one.name == name])]
        rows = np.reshape([row for _, row in kept], (len(kept), len(examples[0].description)))
        taught = Taught(outputs, NamedVectors.of([name for name, _ in kept], rows))
        return msgspec.structs.replace(manifest, taught=taught, no_sign_output=True)


def _spread(examples: Sequence[Example]) -> Sequence[Example]:
    return examples[:: (len(examples) - 1) // _KEPT_EXAMPLES + 1]
