"""A URDF's shapes as triangles, to draw them or to spread a mass over them."""

import logging
import warnings
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from trimesh import Trimesh, creation

from reflex_aif.arm.document import numbers, origin
from reflex_aif.arm.meshes import find_mesh, shape_elements
from reflex_aif.arm.model import Arm
from reflex_aif.arm.skeleton import Skeleton
from reflex_aif.arm.solid import Solid
from reflex_aif.arm.urdf import Link, Robot
from reflex_aif.compiled import Array
from reflex_aif.errors import InputError

_ROD = 0.028  # radius, in arm lengths


def link_shapes(link: Link, urdf: Path, colliding: bool = False) -> list[Trimesh]:
    """In the link's frame."""
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return [_shape(element, urdf) for element in shape_elements(link.xml, urdf, colliding)]
    except Exception as error:  # the readers raise all sorts on a damaged file
        raise InputError(f"the shapes of link {link.name!r} cannot be read: {error}") from None


def _shape(element: Element, urdf: Path) -> Trimesh:
    def size(tag: str, key: str, default: list[float] | int = 1) -> list[float]:
        return numbers(element, f"geometry/{tag}", key, "a shape", default)

    [geometry] = element.findall("geometry/*")
    shape: Trimesh
    match geometry.tag:
        case "box":
            shape = creation.box(size("box", "size", 3))
        case "sphere":
            shape = creation.icosphere(3, *size("sphere", "radius"))
        case "cylinder":
            shape = creation.cylinder(size("cylinder", "radius")[0], size("cylinder", "length")[0])
        case "capsule":
            shape = creation.capsule(*size("capsule", "length"), *size("capsule", "radius"))
        case _:
            path = find_mesh(geometry, urdf)
            if path is None:
                raise FileNotFoundError(geometry.get("filename"))
            file = trimesh.load_scene(path, skip_materials=True)
            read = file.to_mesh()
            # COLLADA states its own unit of length.
            metres = trimesh.units.unit_conversion(file.units, "meters") if file.units else 1.0
            shape = Trimesh(metres * read.vertices, read.faces)
            shape.apply_transform(np.diag([*size("mesh", "scale", [1.0] * 3), 1]))
    if not 0 < shape.area < np.inf:
        raise ValueError("the shape has no surface")
    return shape.apply_transform(origin(element, "a shape"))


def rod(end: Array, arm_length: float) -> list[Trimesh]:
    """For a link with no shape: a ball at its joint, and a rod from there to `end`."""
    radius = _ROD * arm_length
    shapes = [creation.icosphere(2, 1.35 * radius)]
    if np.linalg.norm(end) > radius:
        shapes.append(creation.cylinder(radius, segment=np.array([0 * end, end]), sections=20))
        shapes.append(creation.icosphere(2, radius).apply_translation(end))
    return shapes


def spread(
    mass: float, whole: Robot, skeleton: Skeleton, arm: Arm
) -> tuple[list[Solid], list[str]]:
    """The chain's bodies, if all of the robot's shapes have one density and weigh `mass` in all.

    Also returns the links whose shapes cannot be read. A body left with no shape is a rod.
    """
    bodies, unread, still = [Solid()] * arm.joints, [], 0.0
    for name, link in whole.links.items():
        try:
            solid = _filled(link_shapes(link, whole.path))
        except InputError:
            unread.append(name)
            continue
        carrier = skeleton.carriers.get(name, -1)
        if carrier < 0:
            still += solid.mass
        elif solid.mass:
            bodies[carrier] += solid.moved(skeleton.frame(name))
    for i, end in enumerate([*arm.offset[1:], arm.hand]):
        universal = i < arm.joints - 1 and not end.any()
        if not bodies[i].mass and not universal:
            bodies[i] = _filled(rod(end, arm.length))
    density = mass / (still + sum(body.mass for body in bodies))
    return [Solid(density * b.mass, b.centre, density * b.inertia) for b in bodies], unread


def _filled(shapes: list[Trimesh]) -> Solid:
    """The shapes at unit density. One that is not closed counts as its convex hull."""
    total = Solid()
    for shape in shapes:
        with warnings.catch_warnings(action="ignore"):
            if not shape.is_volume and np.linalg.matrix_rank(shape.vertices - shape.centroid) < 3:
                continue
            closed = shape if shape.is_volume else shape.convex_hull
            total += Solid(closed.volume, closed.center_mass, closed.moment_inertia)
    return total
