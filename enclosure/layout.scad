// Where everything goes.

// Frames on the inside of each half, with z into the duck, and on the outside of the front, with z out of it.
function in_back(at) = move([at.x, at.y, floor_thickness]);
function in_front(at) = move([at.x, at.y, depth - floor_thickness]) * turn_x(180);
function on_face(at) = move([at.x, at.y, depth]);
turned_over = rise(depth) * turn_x(180);

// The Pi hangs from four posts with its chips towards the wearer, which leaves the cell untouched.
pi_at = by_board([0, -5], [2, -6]);
pi_frame = in_back(pi_at + [-pi_size.x, pi_size.y] / 2) * rise(headroom) * turn_x(180);
posts_at = [for (hole = pi_holes) let (p = pi_frame * [hole.x, hole.y, 0, 1]) [p.x, p.y]];

// The mic is in the cheek, the speaker under the wing and the motor in the tail, to keep them apart.
mic_at = growth * [-17, 38];
speaker_at = growth * [4, -4.5];
motor_at = growth * [42, 17];
accelerometer_at = growth * [-19, 43];
amplifier_at = growth * [-24, -6];
haptics_at = growth * [34, 8];
gauge_at = growth * [-18.5, 18.5];
eye_at = growth * [-28, 52];
// The light is the glint in the eye.
glint_at = growth * [-1.3, 1.8];

// The windscreen's pocket: straight sides, then a 45° funnel down to the mic's port.
pocket_depth = 2;
mic_port = 2;
mic_boss_height = pocket_depth + (windscreen_diameter - mic_port) / 2 + 0.6 - floor_thickness;

button_z = seam - 9;
button_frame = on_wall([19 * growth, back_y], 90, button_z);
power_button_frame = on_wall(
    0.6 * point_on(rump, rump_end_deg) + 0.4 * point_on(tail, tail_start_deg), tail_start_deg, button_z
);
// The charging port is a notch in the rim, which the front closes.
charging_z = seam - plug_size.y / 2 - 2 * play;
charging_frame = on_arc(rump, 329, charging_z);

// Air comes in through the belly. A Pi 5's leaves through the nape.
vent_size = [3, seam - 12];
vent_z = 8 + vent_size.y / 2;
vent_frames = [
    for (x = by_board([-12:7:12], [-28:7:28])) on_wall([x, belly_y], -90, vent_z),
    for (a = by_board([], [-18:11:38])) on_arc(head, a, vent_z),
];

case_screws_at = growth * [[-15, 59.5], [-40.5, 2], [57, 27.5]];
clip_at = growth * [-12, 24];
clip_screw_spacing = 9;

beak_frame = on_wall(
    (point_on(head, face_deg[0]) + point_on(head, face_deg[1])) / 2, (face_deg[0] + face_deg[1]) / 2, depth / 2
) * turn_z(-90);
