// The duck's silhouette, as arcs of ellipses, and frames on the wall that follows it.

// Each ellipse is [centre, radii].
head = growth * [[-19, 43], [27, 27]];
chest = growth * [[-22, 0], [29, 29]];
rump = growth * [[20, 14], [40, 43]];
tail = growth * [[61, 33], [8, 8]];
saddle = growth * [[27, 67], [40, 40]];
belly_y = chest[0].y - chest[1].y;
back_y = saddle[0].y - saddle[1].y;
// Between these angles the head is flat, for the beak to be glued to.
face_deg = [167, 202];
// Between these the wall runs straight from the rump to the tail.
rump_end_deg = 340;
tail_start_deg = -19;

function point_on(ellipse, a) = ellipse[0] + [ellipse[1].x * cos(a), ellipse[1].y * sin(a)];

function arc(ellipse, from, to, step_deg = facet_deg) =
    let (steps = ceil(abs(to - from) / step_deg))
    [for (i = [0:steps]) point_on(ellipse, from + (to - from) * i / steps)];

silhouette = concat(
    arc(head, -33, face_deg[0]),
    arc(head, face_deg[1], 221),
    arc(chest, 128, 270),
    arc(rump, 270, rump_end_deg),
    arc(tail, tail_start_deg, 130, 2 * facet_deg),
    arc(saddle, -48, -90),
    [[6 * growth, back_y]]
);

// The silhouette with every side moved inwards, at a height.
function ring(inset, z) = [
    for (i = [0:len(silhouette) - 1]) let (
        here = silhouette[i],
        before = unit(here - silhouette[(i + len(silhouette) - 1) % len(silhouette)]),
        after = unit(silhouette[(i + 1) % len(silhouette)] - here),
        mitre = (before + after) / (1 + before * after)
    ) [here.x - inset * mitre.y, here.y + inset * mitre.x, z]
];

// A frame on the outer wall: its z points out of the duck, and its y up from the print bed.
function on_wall(point, outward_deg, z) = move([point.x, point.y, z]) * turn_z(outward_deg + 90) * turn_x(90);

function on_arc(ellipse, a, z) = on_wall(point_on(ellipse, a), atan2(sin(a) / ellipse[1].y, cos(a) / ellipse[1].x), z);
