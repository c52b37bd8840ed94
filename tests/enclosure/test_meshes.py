"""Each geometry check passes a good shape and fails a bad one."""

import numpy as np
import pytest

from tests.enclosure.meshes import bed_contact_mm2, collide, is_watertight, overhangs, pieces, prism


def box(at=(0, 0, 0), size=(10, 10, 10), lean_deg=0):
    frame = np.eye(4)
    frame[:3, 3], frame[0, 2] = at, np.tan(np.radians(lean_deg))
    x, y, z = size
    return prism(frame, [(0, 0), (x, 0), (x, y), (0, y)], z)


@pytest.mark.parametrize(
    ("mesh", "watertight"),
    [
        pytest.param(box(), True, id="a box"),
        pytest.param(box()[1:], False, id="a face missing"),
        pytest.param(np.concatenate([box()[:1, ::-1], box()[1:]]), False, id="a face reversed"),
        pytest.param(box()[:, ::-1], False, id="inside out"),
        pytest.param(np.concatenate([box(), box((10, 10, 0))]), False, id="four faces on an edge"),
    ],
)
def test_only_a_closed_surface_is_watertight(mesh, watertight):
    assert is_watertight(mesh) == watertight


def test_a_loose_piece_is_counted():
    assert (pieces(box()), pieces(np.concatenate([box(), box((20, 0, 0))]))) == (1, 2)


@pytest.mark.parametrize(
    ("mesh", "printable"),
    [(box(), True), (box(lean_deg=45), True), (box(lean_deg=47), False), (box((0, 0, 1)), False)],
)
def test_a_face_past_45_degrees_overhangs_unless_it_is_on_the_bed(mesh, printable):
    assert (not overhangs(mesh)) == printable


def test_only_faces_on_the_bed_hold_a_print_down():
    assert (bed_contact_mm2(box()), bed_contact_mm2(box((0, 0, 1)))) == (100, 0)


@pytest.mark.parametrize(
    ("other", "colliding"),
    [
        pytest.param(box((11, 0, 0)), False, id="apart"),
        pytest.param(box((10, 2, 3)), False, id="touching"),
        pytest.param(box((9.9, 0, 0)), True, id="a tenth of a millimetre in"),
        pytest.param(box((9, 9, 9)), True, id="a corner in"),
        pytest.param(box((-50, 1, 4), (200, 1, 1)), True, id="straight through"),
        pytest.param(box((4, 4, 4), (1, 1, 1)), True, id="swallowed"),
        pytest.param(box(), True, id="in the same place"),
    ],
)
def test_solids_collide_when_they_share_any_volume(other, colliding):
    assert collide(box(), other) == collide(other, box()) == colliding
