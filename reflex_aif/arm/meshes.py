"""Finding a URDF's meshes, and packing them with it. One that is absent blocks nothing."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reflex_aif.arm.urdf import read_urdf

BUNDLED_URDF = "robot.urdf"
_IN_PACKAGE = re.compile(r"(?:package://|model://|(?:file://)?\$\(find\s+([^)\s]+)\s*\))(.*)")


def find_mesh(mesh: Element, urdf: Path) -> Path | None:
    """The file behind a <mesh>."""
    candidates = _candidates(mesh.get("filename", ""), urdf)
    return next((path for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113


def _candidates(name: str, urdf: Path) -> list[Path]:
    """A file in the package p is looked for as p/file, then as file, in each folder above."""
    name, folders = name.strip().replace("\\", "/"), list(urdf.absolute().parents)
    packaged = _IN_PACKAGE.fullmatch(name)
    if not packaged and name.startswith("file://"):
        from urllib.request import url2pathname  # slow to import

        name = url2pathname(name.removeprefix("file://"))
    if not packaged:
        return [folders[0] / name]
    inside = "".join(packaged.groups(""))
    listed = [Path(p) for p in os.environ.get("ROS_PACKAGE_PATH", "").split(os.pathsep) if p]
    return [
        *(folder / inside for folder in folders + listed),
        *(folder / inside.partition("/")[2] for folder in folders + listed),
    ]


def shape_elements(link: Element, urdf: Path, colliding: bool = False) -> list[Element]:
    """A link's <visual>s, or its <collision>s if `colliding`; the others if only they are there."""
    tags = ("collision", "visual") if colliding else ("visual", "collision")
    kinds = [found for tag in tags if (found := link.findall(tag))]
    for shapes in kinds:
        if all(find_mesh(mesh, urdf) for shape in shapes for mesh in shape.iter("mesh")):
            return shapes
    return kinds[0] if kinds else []


def bundle(urdf: Path) -> dict[str, bytes]:
    """The URDF and the meshes that it uses, as files by name that work together in any folder."""
    robot = read_urdf(urdf)
    names: dict[Path, str] = {}
    for link in robot.links.values():
        used = shape_elements(link.xml, urdf) + shape_elements(link.xml, urdf, colliding=True)
        for shape in link.xml.findall("visual") + link.xml.findall("collision"):
            if shape not in used:
                link.xml.remove(shape)
                continue
            for mesh in shape.iter("mesh"):
                if path := find_mesh(mesh, urdf):
                    name = names.setdefault(path, f"mesh-{len(names)}{path.suffix.lower()}")
                else:  # and it must stay absent, wherever the copy goes
                    name = f"absent/{Path(mesh.get('filename', '')).name}"
                mesh.set("filename", name)
    files = {name: path.read_bytes() for path, name in names.items()}
    return files | {BUNDLED_URDF: ElementTree.tostring(robot.xml)}
