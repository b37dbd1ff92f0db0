"""The scene in space: the arm, its ghost, the trail, the targets or cubes, things and a push."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import frame, frame_along
from reflex_aif.compiled import Array
from reflex_aif.scene.schema import Scene
from reflex_aif.view.motion.moment import Errand, Moment
from reflex_aif.view.motion.pieces import Camera, Colour, Mesh, Piece
from reflex_aif.view.motion.sheet import CURSOR, FAINT, GHOST, HEAVY, PUSH, TEXT
from reflex_aif.view.muscles import muscle_lines
from reflex_aif.world.hardware import Hardware

_LINKS = (226, 230, 236), (160, 170, 186)
_BASE, _LOAD = (92, 103, 120), (190, 150, 90)
_CUBE, _CUP = (96, 132, 200), (240, 110, 70)
_MUSCLES = (214, 84, 78), (168, 96, 176)  # flexors and extensors
_ALONG = np.linspace(0, 1, 17)
_RING = 0.1  # arm lengths
_PLOTTED = 6  # targets
_SIZES_AN_OCTAVE = 8  # the window needs a body for each size of each shape


@dataclass(frozen=True)
class Stage:
    """All that stays the same through a run."""

    scene: Scene
    arm: Arm
    hardware: Hardware
    links: dict[int, Mesh]  # by chain link; -1 is the base
    ghosts: dict[int, Mesh]
    props: dict[str, Mesh]
    floor: Piece
    things: list[Piece]
    extent: Array  # points that the camera keeps in view
    directions: Array  # the camera's right, up and outward axes, as columns
    names: list[str]
    colours: list[Colour]
    drawn: list[int]  # the targets that are always drawn
    favourites: list[int]  # those that the report picks out
    target_scale: float
    chooses: bool  # among targets, so that payoffs matter
    notes: list[str]  # for the user, on what could not be drawn

    @property
    def planar(self) -> bool:
        """Whether it is seen from straight above."""
        return bool(self.directions[2, 2] == 1)

    def pieces(self, moment: Moment, camera: Camera) -> list[Piece]:
        """Opaque pieces first."""
        length = self.arm.length
        frames, hand = self._frames(moment.posture), self.hand(moment)
        pieces = [self.floor, *self.things]
        for i, mesh in self.links.items():
            pieces.append(Piece(mesh, frames[i], _LINKS[i % 2] if i >= 0 else _BASE))
        if self.arm.muscles:
            pieces += self._muscles(frames, hand)
        for age, point in zip(np.linspace(0, 1, len(moment.trail)), moment.trail, strict=True):
            pieces.append(self._prop("bead", frame(point), TEXT, 0.002 + 0.004 * age))
        if moment.cursor is not None:  # moved toward the eye, so that the hand cannot hide it
            sight = np.linalg.inv(camera.view)[:3, 3] - moment.cursor
            above = frame(moment.cursor + 0.06 * length * sight / np.linalg.norm(sight))
            pieces.append(self._prop("ball", above, CURSOR, 0.012))
        if moment.payload:
            share = min(moment.payload / self.arm.mass.sum(), 2.0)
            pieces.append(self._prop("ball", frame(hand), _LOAD, 0.095 * share ** (1 / 3)))
        if size := float(np.linalg.norm(arrow := self.arrow(moment))) / length:
            pose = frame(hand) @ frame_along(arrow / (size * length))
            pieces.append(self._prop("arrow", pose, PUSH, size))
        pieces += (
            self._cubes(moment, frames[-2]) if moment.errand else self._targets(moment, camera)
        )
        if moment.ghost is not None:
            frames = self._frames(moment.ghost)
            pieces += [Piece(m, frames[i], GHOST, 1, 0.4) for i, m in self.ghosts.items() if i >= 0]
        return sorted(pieces, key=lambda piece: piece.opacity < 1)

    def _targets(self, moment: Moment, camera: Camera) -> list[Piece]:
        labelled, length, pieces = self.labelled(moment), self.arm.length, []
        for i in self.shown(moment):
            pose, colour = frame(moment.places[i]), self.colours[i] if i in labelled else FAINT
            core, halo = self.radii(moment, i) / length
            pieces.append(self._prop("ball" if i in labelled else "bead", pose, colour, core))
            if halo > 1.05 * core and i in labelled:
                pieces.append(self._prop("ball", pose, colour, halo, 0.25))
            if i == moment.target:
                facing = pose.copy()
                facing[:3, :3] = camera.view[:3, :3].T
                pieces.append(self._prop("ring", facing, colour, _RING * self.target_scale))
            target = self.scene.targets[i]
            pieces += [self._prop("ball", frame(via), colour, 0.012) for via in target.via or ()]
            if target.rpy:
                pieces += self._pointers(frame(moment.places[i], target.rpy), colour)
        return pieces

    def _pointers(self, pose: Array, ink: Colour) -> list[Piece]:
        """A long arrow along the frame's z axis, and a short one along its x."""
        along_x = pose @ frame(rpy=(0, np.pi / 2, 0))
        return [self._prop("arrow", pose, ink, 0.22), self._prop("arrow", along_x, ink, 0.14)]

    def _cubes(self, moment: Moment, last_link: Array) -> list[Piece]:
        """They look alike, until the heavy one is revealed."""
        errand, size = cast(Errand, moment.errand), self.cube_size
        pad = frame(errand.destination - (0, 0, size / 2))
        pieces = [Piece(self.props["cup"], last_link, _CUP)]
        pieces.append(Piece(self.props["ring"], pad, TEXT, size))
        for i, pose in enumerate(errand.frames):
            ink = HEAVY if i == self.heavy(moment) else _CUBE
            pieces.append(Piece(self.props["cube"], pose, ink, size))
        return pieces

    @property
    def cube_size(self) -> float:
        return self.scene.cubes.size if self.scene.cubes else 0.0

    def heavy(self, moment: Moment) -> int | None:
        """The heavy box, once it is revealed."""
        revealed = self.scene.heft and moment.payoffs is not None
        return int(cast(Array, moment.payoffs).argmax()) if revealed else None

    def _muscles(self, frames: Array, hand: Array) -> list[Piece]:
        """Each is a row of beads, thickest at its belly."""
        return [
            self._prop("bead", frame(start + s * (end - start)), _MUSCLES[m % 2], size)
            for m, (start, end) in enumerate(muscle_lines(frames[:2, :3, 3], hand))
            for s, size in zip(_ALONG, 0.011 + 0.014 * np.sin(np.pi * _ALONG) ** 2, strict=True)
        ]

    def arrow(self, moment: Moment) -> Array:
        """m: from the hand to the tip of the push's arrow. It grows with the force, to a limit."""
        force = float(np.linalg.norm(moment.push))
        size = 0.15 + 0.3 * force / (force + GRAVITY * self.arm.mass.sum())
        return np.array(size * self.arm.length * moment.push / (force or 1))

    def radii(self, moment: Moment, target: int) -> Array:
        """m: a ball for the believed payoff, and a halo for the top of its 90% interval."""
        payoffs = moment.beliefs[[0, 2], target] if self.chooses else np.full(2, 0.3)
        return np.array(self.arm.length * self.target_scale * (0.01 + 0.055 * payoffs))

    def clearance(self, moment: Moment, target: int) -> float:
        """m: the radius of all that is drawn for a target."""
        if moment.errand:
            return 0.7 * self.cube_size
        ring = _RING * self.target_scale * self.arm.length
        return ring if target == moment.target else float(self.radii(moment, target).max())

    def featured(self, moment: Moment) -> list[int]:
        """Of many to choose from, those now believed to pay best. Ties go to the better known."""
        if not self.chooses:
            return self.favourites
        mean, low, _ = moment.beliefs
        return sorted(np.lexsort((-low, -mean))[:_PLOTTED].tolist())

    def labelled(self, moment: Moment) -> list[int]:
        """The present target, and then the featured ones."""
        present = [] if moment.target is None else [moment.target]
        return list(dict.fromkeys([*present, *self.featured(moment)]))

    def shown(self, moment: Moment) -> list[int]:
        return sorted({*self.drawn, *self.labelled(moment)})

    def hand(self, moment: Moment) -> Array:
        return self.arm.hand_position(moment.posture)

    def _frames(self, posture: Array) -> Array:
        """Each link's 4×4 frame, with the world's last."""
        return np.concatenate([self.arm.link_frames(posture), [np.eye(4)]])

    def _prop(self, name: str, pose: Array, ink: Colour, size: float, opacity: float = 1) -> Piece:
        size = 2 ** (round(_SIZES_AN_OCTAVE * np.log2(max(size, 1e-3))) / _SIZES_AN_OCTAVE)
        return Piece(self.props[name], pose, ink, size * self.arm.length, opacity)
