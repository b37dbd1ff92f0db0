"""Showing our controller the things in a scene that it may see."""

from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.scene.schema import Scene

_ENDLESS = 1000.0  # m, of each side of a table with no edges


def show_things(scene: Scene, controller: ActiveInference) -> None:
    """With none to see, the controller is left as it is, and no mesh is read."""
    seen = [obstacle for obstacle in scene.obstacles if obstacle.seen]
    balls = [(*ball.position, ball.radius) for ball in seen if ball.radius]
    boxes = [(*box.position, *box.size) for box in seen if box.size]
    if (table := scene.table) and table.seen:
        if (slab := table.box) and slab.size:
            boxes.append((*slab.position, *slab.size))
        else:
            boxes.append((0.0, 0.0, table.height - _ENDLESS / 2, *[_ENDLESS] * 3))
    if balls or boxes:
        controller.see_obstacles(balls, boxes)
