// Frames (4 × 4 matrices), flat outlines, and the few solids that the other files share.

// How far a cut runs past a face, so that no two surfaces coincide.
overlap = 0.1;

function move(v) = [[1, 0, 0, v.x], [0, 1, 0, v.y], [0, 0, 1, v.z], [0, 0, 0, 1]];
function rise(z) = move([0, 0, z]);
function turn_x(a) = [[1, 0, 0, 0], [0, cos(a), -sin(a), 0], [0, sin(a), cos(a), 0], [0, 0, 0, 1]];
function turn_z(a) = [[cos(a), -sin(a), 0, 0], [sin(a), cos(a), 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]];

function unit(v) = v / norm(v);
function heading(a) = [cos(a), sin(a)];

// Outlines run anticlockwise.
function span(low, high) = [low, [high.x, low.y], high, [low.x, high.y]];
function rectangle(size) = span(-[size.x, size.y] / 2, [size.x, size.y] / 2);
function disc(diameter, sides = 16) = [for (i = [0:sides - 1]) diameter / 2 * heading(360 * i / sides)];

// Holes in an upright wall come to a 45° point, which prints without support.
function teardrop(diameter) = [for (a = [135:22.5:405]) diameter / 2 * heading(a), [0, diameter / sqrt(2)]];
function gabled(size) = let (x = size.x / 2, y = size.y / 2) [[-x, -y], [x, -y], [x, y - x], [0, y], [-x, y - x]];

// An outline drawn along a frame's z axis. It is a value, so that the tests can read it too.
function extent(frame, outline, from, to) = [frame * rise(from), outline, to - from];

module prism(extent) {
    multmatrix(extent[0]) linear_extrude(extent[2]) polygon(extent[1]);
}

// A [radius, z] profile turned about the z axis.
module lathed(profile, sides = 12) {
    rotate_extrude($fn = sides) polygon([[0, profile[0].y], each profile, [0, profile[len(profile) - 1].y]]);
}

// A low dome that stands on z = 0.
module dome(radius, height, sides = 24) {
    lathed([for (a = [0, 25, 50, 72]) [radius * cos(a), height * sin(a) / sin(72)]], sides);
}

// One closed skin through rings of equal length, capped at both ends. CGAL takes far longer to carve the same shape.
module loft(rings) {
    n = len(rings[0]);
    last = (len(rings) - 1) * n;
    sides = [
        for (ring = [0:n:last - n], i = [0:n - 1]) let (a = ring + i, b = ring + (i + 1) % n)
            each [[a, a + n, b + n], [a, b + n, b]]
    ];
    caps = [[for (i = [0:n - 1]) i], [for (i = [n - 1:-1:0]) last + i]];
    polyhedron([for (ring = rings) each ring], concat(sides, caps), convexity = 6);
}
