"""What a robot's hand has grasped: the part of its payload beyond that of the empty hand."""

from reflex_aif.arm.algebra import ZERO, Vector, add, combine, cross, dot, matrix, store, vector
from reflex_aif.arm.chain import Chain, Point
from reflex_aif.arm.dynamics import SUPPORT
from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.state import Brain, Imagined
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import inner
from reflex_aif.inference.errors import involve
from reflex_aif.inference.gaussian import Gaussian, rule_out

TAKING = 0.2  # s after a grasp, in which the load comes to hang from the hand


class Load(Term):
    """A weight and a downward contact feel alike. Just after a grasp, the prior favours the weight.

    List it after the payload and the contact, whose beliefs it uses.
    """

    payload: int  # where each is among the beliefs
    empty: int
    contact: int
    held: bool
    offset: Point  # of its centre from the hand, in the last link's frame
    taking: float  # s of TAKING that are left
    spread: float  # kg, of its prior
    lost: bool  # the lesion: neither a load nor a contact is ever inferred

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.payload, self.contact = brain.payload_belief, brain.contact_belief

    def tune(self, brain: Brain, keys: Parameters, lesions: Lesions) -> None:
        self.lost = lesions.load_inference_lost

    def weigh(self, belief: Gaussian, schema: Chain, body: Imagined) -> None:
        if self.held:
            mass = min(max(belief.mean[self.payload] - belief.mean[self.empty], 0.0), body.payload)
            for i in range(schema.joints):
                hand, own = vector(body.pose.jacobian[i]), _jacobian(self, schema, body, i)
                for j in range(schema.joints):
                    body.inertia[i, j] += mass * dot(own, _jacobian(self, schema, body, j))
                    body.inertia[i, j] -= mass * dot(hand, vector(body.pose.jacobian[j]))

    def resist(self, schema: Chain, body: Imagined) -> None:
        """`Payload` has it at the hand point. This adds the torque of its being elsewhere."""
        if self.held:
            motion, out = body.motion, _out(self, schema, body)
            spin, at_hand = vector(motion.hand_spin), add(vector(motion.hand_acceleration), SUPPORT)
            swing = add(cross(vector(motion.hand_spin_rate), out), cross(spin, cross(spin, out)))
            for j in range(schema.joints):
                extra = dot(_jacobian(self, schema, body, j), add(at_hand, swing))
                extra -= dot(vector(body.pose.jacobian[j]), at_hand)
                involve(body.forces, j, self.payload, extra)
                involve(body.forces, j, self.empty, -extra)

    def learn(self, brain: Brain) -> None:
        belief, seconds = brain.belief, brain.step.seconds
        if self.lost:
            rule_out(belief, self.payload)
        elif self.taking > 0 and brain.learns:
            self.taking -= seconds
            belief.covariance[self.payload, self.payload] += self.spread**2 * seconds / TAKING
        else:
            return
        store(brain.contact, ZERO)
        for k in range(self.contact, self.contact + 3):
            rule_out(belief, k)
            belief.drift[k] = 0.0


@inner
def _out(load: Load, schema: Chain, body: Imagined) -> Vector:
    return combine(vector(load.offset), matrix(body.pose.axes[schema.joints - 1]))


@inner
def _jacobian(load: Load, schema: Chain, body: Imagined, joint: int) -> Vector:
    turning = cross(vector(body.pose.spin[joint]), _out(load, schema, body))
    return add(vector(body.pose.jacobian[joint]), turning)
