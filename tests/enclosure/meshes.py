"""Geometry checks on triangle meshes. A mesh is an array indexed by triangle, corner and axis, in millimetres."""

from collections import Counter

import numpy as np

TOUCH_MM = 0.03
"""Parts that rest on each other are not colliding."""
STEEPEST_DEG = 45.5
"""From the vertical: the usual 45°, and a little for rounding."""


def read_stl(path):
    record = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    return np.frombuffer(path.read_bytes(), record, offset=84)["corners"].astype(float)


def moved(mesh, frame):
    frame = np.array(frame, float)
    return mesh @ frame[:3, :3].T + frame[:3, 3]


def prism(frame, outline, height):
    """The mesh of an `extent` from shapes.scad, whose outline is convex."""
    low, high = ([(x, y, z) for x, y in outline] for z in (0, height))
    triangles = []
    for i in range(len(outline)):
        triangles += [(low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])]
    for i in range(2, len(outline)):
        triangles += [(low[0], low[i], low[i - 1]), (high[0], high[i - 1], high[i])]
    return moved(np.array(triangles, float), frame)


def is_watertight(mesh):
    """Every edge joins exactly two faces, which run along it in opposite directions, and the faces look outwards."""
    edges = Counter((face[i - 1], face[i]) for face in _faces(mesh) for i in range(3))
    return all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items()) and np.linalg.det(mesh).sum() > 0


def pieces(mesh):
    groups = []
    for face in map(set, _faces(mesh)):
        joined = [group for group in groups if not group.isdisjoint(face)]
        groups = [group for group in groups if group.isdisjoint(face)]
        largest = max(joined, key=len, default=face)
        largest.update(face, *(group for group in joined if group is not largest))
        groups.append(largest)
    return len(groups)


def overhangs(mesh):
    """The middle of each face that would need support, with the bed at z = 0."""
    mesh, normals = _with_normals(mesh)
    on_bed = np.abs(mesh[:, :, 2]).max(axis=1) < TOUCH_MM
    return mesh[(-normals[:, 2] > np.sin(np.radians(STEEPEST_DEG))) & ~on_bed].mean(axis=1).round(1).tolist()


def bed_contact_mm2(mesh):
    return _areas(mesh[np.abs(mesh[:, :, 2]).max(axis=1) < TOUCH_MM]).sum()


def collide(a, b):
    return _pierces(a, b) or _pierces(b, a) or _is_sunk_in(a, b) or _is_sunk_in(b, a)


def _faces(mesh):
    _, corners = np.unique(mesh.reshape(-1, 3), axis=0, return_inverse=True)
    return corners.reshape(-1, 3).tolist()


def _crosses(mesh):
    return np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])


def _areas(mesh):
    return np.linalg.norm(_crosses(mesh), axis=1) / 2


def _with_normals(mesh):
    """Without the slivers, whose direction is lost in an STL file's rounding."""
    mesh = mesh[_areas(mesh) > 1e-3]
    return mesh, _crosses(mesh) / (2 * _areas(mesh)[:, None])


def _near(mesh, other):
    low, high = other.min(axis=(0, 1)), other.max(axis=(0, 1))
    return mesh[((mesh.max(axis=1) >= low) & (mesh.min(axis=1) <= high)).all(axis=1)]


def _pierces(a, b):
    """Whether an edge of `a` goes through a face of `b`."""
    edges, (faces, normals) = _near(a, b), _with_normals(_near(b, a))
    starts, ends = edges.reshape(-1, 3), np.roll(edges, 1, axis=1).reshape(-1, 3)
    offsets = (faces[:, 0] * normals).sum(axis=1)
    above, below = starts @ normals.T - offsets, offsets - ends @ normals.T
    edge, face = np.nonzero((above > TOUCH_MM) & (below > TOUCH_MM))
    share = above[edge, face] / (above[edge, face] + below[edge, face])
    hits = starts[edge] + share[:, None] * (ends[edge] - starts[edge])
    sides = np.roll(faces, -1, axis=1) - faces
    inwards = np.cross(normals[:, None], sides / np.linalg.norm(sides, axis=2, keepdims=True))
    return bool((((hits[:, None] - faces[face]) * inwards[face]).sum(axis=2) > TOUCH_MM).all(axis=1).any())


def _is_sunk_in(a, b):
    """Whether a point just under a face of `a` is in both. Under a thin rim it can be in neither, or only in `b`."""
    faces, normals = _with_normals(_near(a, b))
    points = faces.mean(axis=1) - TOUCH_MM * normals
    return any(_holds(b, point) and _holds(a, point) for point in _near(points[:, None], b)[:, 0])


def _holds(mesh, point):
    """By the solid angle that the faces fill, seen from the point: the whole sphere from inside, none from outside."""
    p, q, r = (mesh - point).transpose(1, 2, 0)
    lp, lq, lr = (np.sqrt((v * v).sum(axis=0)) for v in (p, q, r))
    spread = lp * lq * lr + (p * q * lr + q * r * lp + r * p * lq).sum(axis=0)
    return 2 * np.arctan2((p * np.cross(q, r, axis=0)).sum(axis=0), spread).sum() > 3 * np.pi
