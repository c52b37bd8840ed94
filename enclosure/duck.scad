// The duck's enclosure. Open this file, or export one part as it lies on the print bed:
//   openscad -D 'board="zero2"' -D 'part="back"' -o back.stl duck.scad
// Millimetres throughout. The duck faces -x, y is up, and z runs from the wearer outwards.

board = "zero2"; // [zero2, pi5]
part = "duck"; // [duck, inside, back, front, wing, beak, eye, clip]

include <shapes.scad>
include <dimensions.scad>
include <outline.scad>
include <layout.scad>
include <components.scad>
include <shell.scad>
include <trim.scad>
include <clip.scad>

// Each printed part: its name, its filament, and the move from the print bed to its place on the duck.
printed_parts = [
    ["back", "gold", move([0, 0, 0])],
    ["front", "gold", turned_over],
    ["wing", [1, 0.76, 0], on_face(speaker_at)],
    ["beak", [1, 0.42, 0.05], beak_frame],
    ["eye", [0.1, 0.1, 0.12], on_face(eye_at)],
    ["clip", [1, 0.42, 0.05], clip_frame],
];

module printed(name) {
    if (name == "back") back();
    else if (name == "front") multmatrix(turned_over) front();
    else if (name == "wing") wing();
    else if (name == "beak") beak();
    else if (name == "eye") eye();
    else if (name == "clip") clip();
    else assert(false, str("there is no part called ", name));
}

module assembled(names) {
    for (entry = printed_parts, name = names) if (entry[0] == name) color(entry[1]) multmatrix(entry[2]) printed(name);
    for (entry = components) color(entry[1]) prism(entry[2]);
}

if (part == "duck") rotate([90, 0, 0]) assembled([for (entry = printed_parts) entry[0]]);
else if (part == "inside") rotate([90, 0, 0]) assembled(["back", "beak", "clip"]);
else printed(part);
