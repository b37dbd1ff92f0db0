"""A robot's channels are its joints, so there is nothing to translate."""

from reflex_aif.brain.state import Brain
from reflex_aif.brain.terms import Channels
from reflex_aif.compiled import Array
from reflex_aif.descending import Prediction


class Encoders(Channels):
    def ascend(self, brain: Brain, afferents: Array, out: Array) -> None:
        for sense in range(3):
            for i in range(brain.schema.joints):
                out[sense, i] = afferents[sense, i]

    def exert(self, brain: Brain, force: Array, out: Array) -> None:
        for i in range(brain.schema.joints):
            out[i] = force[i]

    def recruit(self, brain: Brain, out: Prediction) -> None:
        joints = brain.prediction
        for i in range(brain.schema.joints):
            out.force[i] = joints.force[i]
            for j in range(brain.schema.joints):
                out.position_precision[i, j] = joints.position_precision[i, j]
                out.velocity_precision[i, j] = joints.velocity_precision[i, j]

    def predict(self, brain: Brain, out: Prediction) -> None:
        for i in range(brain.schema.joints):
            out.position[i] = brain.prediction.position[i]
            out.velocity[i] = brain.prediction.velocity[i]
