"""The words over the stage: what is happening, what the shapes mean, and the targets' names."""

import functools

import numpy as np
from PIL.Image import Image

from reflex_aif.view.motion.moment import LOOK_AHEAD, Errand, Moment
from reflex_aif.view.motion.pieces import Box, Camera, Card, Colour
from reflex_aif.view.motion.sheet import (
    CURSOR,
    FAINT,
    GHOST,
    GROUND,
    HEAVY,
    PANEL,
    PUSH,
    TEXT,
    Sheet,
    Words,
    plain,
    shortened,
    text_width,
)
from reflex_aif.view.motion.stage import Stage

HEADER_HEIGHT = 92
_HEADROOM = 16


def header(stage: Stage, moment: Moment, aside: str, width: float, scale: float) -> Card:
    """`aside` goes in the corner, before the count of rewards."""
    title: Words = ((f"Trial {moment.trial}:  ", TEXT),)
    if moment.errand and (words := _errand(stage, moment, moment.errand)):
        title += words
    elif moment.target is not None:
        name = stage.names[moment.target]
        title += (("reaching for ", TEXT), (name, stage.colours[moment.target]))
    elif moment.outcome == "cut short":
        title += (("cut short", FAINT),)
    elif moment.outcome == "miss":
        title += (("a miss", PUSH),)
    elif moment.outcome and stage.chooses:
        title += (("a hit, rewarded" if moment.outcome == "paid" else "a hit, no reward", TEXT),)
    else:
        title += (("a hit", TEXT),) if moment.outcome else (("at the start", FAINT),)
    keys: list[Words] = []
    if moment.ghost is not None:
        meaning = f"the posture that the brain expects {LOOK_AHEAD:g} s from now"
        keys.append((("Ghost: ", GHOST), (meaning, FAINT)))
    if "cursor_position" in moment.recent:
        cursor = ("Dot: ", CURSOR), ("the cursor that it sees", FAINT)
        keys = [(*keys[0], ("     ", FAINT), *cursor) if keys else cursor]
    score = f"Rewards: {moment.rewards:,}" if stage.chooses else ""
    if (heft := stage.scene.heft) and moment.errand:
        rules = f"The heavy box pays 1 at the goal. A lift to feel a box costs {heft.lift_cost:g}"
        keys.insert(0, ((rules, TEXT),))
        score = f"Earned: {moment.rewards - heft.lift_cost * moment.errand.lifts.sum():,.2f}"
    elif any(target.rpy for target in stage.scene.targets) and not stage.chooses:
        keys.append((("Arrows: ", TEXT), ("where the hand's z (long) and x should point", FAINT)))
    elif stage.chooses and not moment.errand:
        meanings = {
            "Ball": "believed payoff",
            "Halo": "what it might yet pay",
            "Ring": "the choice",
        }
        pairs = [((f"{k}: ", TEXT), (f"{v}     ", FAINT)) for k, v in meanings.items()]
        keys.append(tuple(words for pair in pairs for words in pair))
    return Card(_header(title, tuple(keys), aside, score, width, scale), 0, 0)


def _errand(stage: Stage, moment: Moment, errand: Errand) -> Words:
    """What is being done with the cubes, or nothing where the words for a reach will do."""
    if (heavy := stage.heavy(moment)) is not None:
        verdict = (", and paid", TEXT) if moment.outcome == "paid" else (": a miss", PUSH)
        return (stage.names[heavy], stage.colours[heavy]), (" was heavy", HEAVY), verdict
    if moment.target is not None:
        verb = "delivering " if errand.delivering else "feeling the weight of "
        return (verb, TEXT), (stage.names[moment.target], stage.colours[moment.target])
    if moment.outcome or not moment.reach[0] <= moment.time < moment.reach[1]:
        return ()
    return (("which box is heavy?" if stage.scene.heft else "fetching a cube", TEXT),)


def below_labels(box: Box, scale: float) -> Box:
    """Where to frame the stage, so that the highest target's name fits above it."""
    left, top, right, bottom = box
    return left, top + _HEADROOM * scale, right, bottom


def labels(stage: Stage, moment: Moment, camera: Camera, box: Box, scale: float) -> list[Card]:
    """Each name goes on the side of its target that hides no other name and fewest targets."""
    names = stage.names
    if stage.scene.heft:
        names = [f"{chance:.0%}" for chance in moment.beliefs[0]]
    marks = [
        (moment.places[i], stage.clearance(moment, i), names[i], stage.colours[i])
        for i in stage.labelled(moment)
    ]
    if moment.errand and not moment.errand.delivering:
        marks.append((moment.errand.destination, stage.cube_size, "goal", TEXT))
    if force := float(np.linalg.norm(moment.push)):
        tip = stage.hand(moment) + stage.arrow(moment)
        marks.append((tip, 0.04 * stage.arm.length, f"push {plain(force)} N", PUSH))
    pixels = np.array([camera.pixel(place) for place, *_ in marks])

    def hidden(card: Card) -> int:
        half = np.array(card.image.size) / 2
        return int((abs(pixels - (card.x, card.y) - half) < half + 5 * scale).all(axis=1).sum())

    cards: list[Card] = []
    for (place, radius, text, ink), (x, y) in zip(marks, pixels, strict=True):
        image = _label(text, ink, scale)
        gap = radius * camera.focal / camera.depth(place) + 6 * scale
        across, down = gap + image.width / 2, gap + image.height / 2
        down *= -1 if moment.errand else 1  # the tool comes from above
        sides = [
            Card(image, round(x + dx - image.width / 2), round(y + dy - image.height / 2))
            for dx, dy in ((0, -down), (0, down), (across, 0), (-across, 0))
        ]
        free = [c for c in sides if _inside(c, box) and not any(_overlap(c, o) for o in cards)]
        if free:
            cards.append(min(free, key=hidden))
    return cards


def _inside(card: Card, box: Box) -> bool:
    left, top, right, bottom = box
    return (
        left <= card.x <= right - card.image.width and top <= card.y <= bottom - card.image.height
    )


def _overlap(a: Card, b: Card) -> bool:
    return -a.image.width < a.x - b.x < b.image.width and (
        -a.image.height < a.y - b.y < b.image.height
    )


@functools.lru_cache(maxsize=2)
def _header(
    title: Words, keys: tuple[Words, ...], aside: str, score: str, width: float, scale: float
) -> Image:
    sheet = Sheet(width, HEADER_HEIGHT, scale, GROUND)
    left, right = sheet.phrase(28, title, 22, bold=True) + 24, width - 24
    if score:
        sheet.text(right, 30, score, 15, FAINT, align=1)
        right -= text_width(score, 15) + 24
    if right > left:
        sheet.text(right, 30, shortened(aside, 15, right - left), 15, FAINT, align=1)
    for row, words in enumerate(keys):
        sheet.phrase(58 + 21 * row, words, 15)
    return sheet.finish()


@functools.lru_cache(maxsize=32)
def _label(text: str, ink: Colour, scale: float) -> Image:
    width = 4 * (text_width(text, 15, bold=True) // 4) + 16
    sheet = Sheet(width, 24, scale, PANEL)
    sheet.text(width / 2, 12, text, 15, ink, bold=True, align=0.5)
    return sheet.finish()
