"""Renders the duck for each board with OpenSCAD, and checks that it can be printed and put together."""

import json
import subprocess
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pytest

from tests.enclosure.meshes import (
    bed_contact_mm2,
    collide,
    is_watertight,
    moved,
    overhangs,
    pieces,
    prism,
    read_stl,
)
from tests.support.world import ROOT, program

SOURCE = ROOT / "enclosure" / "duck.scad"
PRINTED = ("back", "front", "wing", "beak", "eye", "clip")
COMPONENTS = {"board", "battery", "speaker", "mic", "amplifier", "accelerometer", "motor", "button", "light"}
PORTS = {"charging", "mic", "speaker", "light", "button", "power button", "vent"}
# A shell with nothing cut from it, and the tables that the model is built from.
SURVEY = f"""include <{SOURCE}>
echo([[for (entry = printed_parts) [entry[0], entry[2]]], components, ports]);
!if (half == "back") blank_back(); else blank_front();
"""


@dataclass(frozen=True)
class Duck:
    """All but `on_bed` are (name, mesh) pairs, in their places on the assembled duck."""

    on_bed: dict
    printed: list
    components: list
    ports: list
    blanks: list


def openscad(source, stl, **settings):
    defines = [f"-D{name}={json.dumps(value)}" for name, value in settings.items()]
    command = [program("openscad"), "--hardwarnings", "--export-format=binstl", *defines, "-o", stl, source]
    return subprocess.run(command, capture_output=True, text=True)


def render(source, stl, **settings):
    done = openscad(source, stl, **settings)
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stderr
    assert "ERROR" not in done.stderr
    return read_stl(stl), [line.removeprefix("ECHO:") for line in done.stderr.splitlines() if line.startswith("ECHO:")]


@pytest.fixture(scope="module", params=["zero2", "pi5"])
def duck(request, tmp_path_factory):
    folder, board = tmp_path_factory.mktemp("enclosure"), request.param
    survey, stl = folder / "survey.scad", folder / "part.stl"
    survey.write_text(SURVEY)
    back, (tables,) = render(survey, stl, board=board, half="back")
    front, _ = render(survey, stl, board=board, half="front")
    places, components, ports = json.loads(tables)
    on_bed = {name: render(SOURCE, stl, board=board, part=name)[0] for name, _ in places}
    return Duck(
        on_bed,
        [(name, moved(on_bed[name], frame)) for name, frame in places],
        [(name.partition(":")[0], prism(*extent)) for name, _, extent in components],
        [(name, prism(*extent)) for name, extent in ports],
        [("back", back), ("front", front)],
    )


def collisions(pairs):
    return {(a, b) for (a, one), (b, other) in pairs if a != b and collide(one, other)}


def test_the_model_holds_every_part_and_port(duck):
    assert tuple(duck.on_bed) == PRINTED
    assert {name for name, _ in duck.components} >= COMPONENTS
    assert {name for name, _ in duck.ports} == PORTS


@pytest.mark.parametrize("part", PRINTED)
def test_a_printed_part_is_one_watertight_piece(duck, part):
    assert is_watertight(duck.on_bed[part])
    assert pieces(duck.on_bed[part]) == 1


@pytest.mark.parametrize("part", PRINTED)
def test_a_printed_part_needs_no_supports(duck, part):
    mesh = duck.on_bed[part]
    assert overhangs(mesh) == []
    assert bed_contact_mm2(mesh) > 50
    assert np.ptp(mesh, axis=(0, 1)).max() < 200


def test_the_printed_parts_fit_together(duck):
    assert collisions(combinations(duck.printed, 2)) == set()


def test_no_component_collides_with_the_shell(duck):
    assert collisions(product(duck.components, duck.printed)) == set()


def test_no_component_collides_with_another(duck):
    assert collisions(combinations(duck.components, 2)) == set()


def test_the_ports_are_open(duck):
    in_the_way = duck.printed + [(name, mesh) for name, mesh in duck.components if name != "windscreen"]
    assert collisions(product(duck.ports, in_the_way)) == set()


def test_every_port_is_blocked_in_a_shell_with_no_holes(duck):
    assert all(collisions(product([port], duck.blanks)) for port in duck.ports)


def test_a_cell_that_is_too_thick_is_caught(duck):
    *_, cell = (mesh for name, mesh in duck.components if name == "battery")
    thick = [("battery", cell + np.array([0, 0, 8]))]
    assert ("battery", "front") in collisions(product(thick, duck.printed))
    assert ("battery", "speaker") in collisions(product(thick, duck.components))


def test_the_front_would_need_supports_if_printed_face_up(duck):
    front = dict(duck.printed)["front"]
    assert overhangs(front - [0, 0, front[:, :, 2].min()])


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"board": "pi4", "part": "eye"}, "board should be zero2 or pi5"), ({"part": "foot"}, "no part called foot")],
)
def test_an_unknown_board_or_part_is_refused(tmp_path, settings, complaint):
    done = openscad(SOURCE, tmp_path / "part.stl", **settings)
    assert done.returncode != 0
    assert complaint in done.stderr
