// The two halves. Each is a tray that prints on its flat side: the back holds the Pi, and the front is its lid.

post_diameter = 5.6; // inside the 6 mm that the Pi keeps clear around each hole
pillar_diameter = 8;
// The case screws sink this far below the seam, so one length of screw suits both boards.
screw_grip = 5;
fence = [1, 1.5]; // thickness, height

// Cross-sections, as [inset, z] from the flat side up.
function edge_inset(z) = edge_radius - sqrt(edge_radius ^ 2 - (edge_height - z) ^ 2);
function outer_edge(heights) = [for (z = heights) [edge_inset(z), z]];
edge_heights = [0, 1.8, 4.2, 7.6, edge_height];
inner_edge = [[edge_inset(5.5) + wall, 5.5], [edge_inset(floor_thickness) + wall, floor_thickness]];

module tray(section) {
    loft([for (corner = section) ring(corner[0], corner[1])]);
}

module blank_back() {
    tray([
        each outer_edge(edge_heights),
        [0, seam], [wall / 2 + play, seam], [wall / 2 + play, seam + lip_height], [wall, seam + lip_height],
        [wall, edge_height], each inner_edge,
    ]);
}

module blank_front() {
    rebate = edge_height - lip_height - play;
    translate([0, 0, depth]) mirror([0, 0, 1]) tray([
        each outer_edge(edge_heights),
        [wall / 2, edge_height], [wall / 2, rebate], [wall + play, rebate], each inner_edge,
    ]);
}

// A low wall around each outline, given as [frame, outline], to show where a part is taped down.
module fences(places) {
    for (place = places) multmatrix(place[0] * rise(-overlap)) linear_extrude(fence[1] + overlap) difference() {
        offset(delta = play + fence[0]) polygon(place[1]);
        offset(delta = play) polygon(place[1]);
    }
}

// A screw's hole along z, with a 45° seat for its head at `seat`.
module countersunk(seat, length) {
    head = screw_head / 2;
    shank = screw_hole / 2;
    lathed([[head, -1], [head, seat], [shank, seat + head - shank], [shank, length + overlap]], 10);
}

module through_wall(frame, outline) {
    prism(extent(frame, outline, -wall - 1.5, 1));
}

// The charging socket's board is glued to this, and the stop behind it takes the push of the plug.
module plinth() {
    bottom = floor_thickness - overlap - charging_z;
    stop = -charging_setback - charging_size.y - play;
    x = charging_size.x / 2;
    prism(extent(charging_frame, span([-x, bottom], [x, -charging_size.z / 2]), stop - 1, -edge_inset(0) - 1));
    prism(extent(charging_frame, span([-x / 2, bottom - overlap], [x / 2, 0]), stop - 2, stop));
}

module back() {
    difference() {
        union() {
            blank_back();
            // Grouping the small solids first spares CGAL a pass over the whole tray for each.
            union() {
                for (at = posts_at) prism(extent(in_back(at), disc(post_diameter, 10), -overlap, headroom));
                for (at = case_screws_at)
                    prism(extent(in_back(at), disc(pillar_diameter, 10), -overlap, seam - floor_thickness));
                fences([
                    for (entry = back_boards) [entry[1], rectangle(entry[2])],
                    [in_back(motor_at), disc(motor_diameter + 1, 8)],
                ]);
                plinth();
            }
        }
        union() {
            for (at = posts_at) translate(at) countersunk(overlap, floor_thickness + headroom);
            for (at = case_screws_at) translate(at) countersunk(seam - screw_grip, seam);
            for (y = [-1, 1] * clip_screw_spacing / 2)
                multmatrix(in_back(clip_at + [0, y]) * turn_x(180)) countersunk(overlap, floor_thickness);
            through_wall(button_frame, teardrop(button_size[0] + 2 * play));
            through_wall(power_button_frame, teardrop(power_button_size[0] + 2 * play));
            notch = plug_size / 2 + [2, 2] * play;
            through_wall(charging_frame, span(-notch, notch + [0, lip_height + 1]));
            for (frame = vent_frames) through_wall(frame, gabled(vent_size));
        }
    }
}

module front() {
    pillar_height = edge_height - floor_thickness;
    pocket = windscreen_diameter / 2;
    difference() {
        union() {
            blank_front();
            union() {
                for (at = case_screws_at) prism(extent(in_front(at), disc(6, 8), -overlap, pillar_height));
                prism(extent(in_front(mic_at), disc(windscreen_diameter + 3, 12), -overlap, mic_boss_height));
                fences([
                    for (entry = front_boards) [entry[1], rectangle(entry[2])],
                    [in_front(speaker_at), disc(speaker_diameter)],
                ]);
            }
        }
        union() {
            for (at = case_screws_at) prism(extent(in_front(at), disc(screw_pilot, 8), 1, pillar_height + overlap));
            multmatrix(on_face(mic_at) * turn_x(180)) lathed([
                [pocket, -1], [pocket, pocket_depth], [mic_port / 2, pocket_depth + pocket - mic_port / 2],
                [mic_port / 2, floor_thickness + mic_boss_height + overlap],
            ], 24);
            // The speaker rests on the rim of this hole, and the wing is its grille.
            prism(extent(on_face(speaker_at), disc(speaker_diameter - 4), -floor_thickness - overlap, 1));
            prism(extent(light_frame, disc(light_diameter + 2 * play), -floor_thickness - overlap, 1));
        }
    }
}
