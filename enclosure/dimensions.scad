// The sizes of the bought parts and of the shell. docs/build.md says which are assumed: measure yours against them.

assert(board == "zero2" || board == "pi5", "board should be zero2 or pi5");
function by_board(zero2, pi5) = board == "zero2" ? zero2 : pi5;

// The Pi, seen from its chips with the header at the top. Positions count from its lower left corner.
pi_size = by_board([65, 30, 1.6], [85, 56, 1.6]);
pi_holes = [for (x = [3.5, 61.5], y = [3.5, pi_size.y - 3.5]) [x, y]];
// What stands on it, as [name, corner, opposite corner, height].
pi_fittings = [
    ["header", [7.1, pi_size.y - 6], [57.9, pi_size.y - 1], 8.6],
    each by_board(
        [["chips", [7, -1], [58, 24], 3.5], ["card", [-2.5, 10], [7, 23], 1.5]],
        [
            ["cooler", [7, -1.5], [58, 50], 14],
            ["cooler's end", [58, 7], [65, 49], 14],
            ["sockets", [65, 0], [88, 56], 16],
        ]
    ),
];

// The PiSugar is screwed to the Pi's underside, and its cell lies beyond it.
pisugar_size = [65, pi_size.y, 5];
cell_size = by_board([58, 30, 10], [65, 56, 11]);

speaker_diameter = 28;
speaker_height = 5;
mic_size = [16.7, 12.7, 3];
amplifier_size = [19.4, 17.8, 5];
accelerometer_size = [25.4, 17.8, 5];
haptics_size = [25.4, 17.8, 5];
gauge_size = [25.4, 20.3, 6];
motor_diameter = 10;
motor_height = 3;
light_diameter = 3;
charging_size = [12, 14, 4.5];
plug_size = [12.4, 6.6];
windscreen_diameter = 12;
// Panel buttons: the thread's diameter, the nut's across its corners, and the length behind the outer surface.
button_size = [12, 16, 16];
power_button_size = [7, 11, 15];

// M2.5 countersunk screws.
screw_hole = 2.8;
screw_pilot = 2.1;
screw_head = 5.2;

wall = 2.4;
floor_thickness = 2;
// The gap around whatever has to slide into place.
play = 0.2;
// The duck is drawn for the Zero, and grows by this much.
growth = by_board(1, 1.5);
// The posts' height. It clears the tallest fitting, and leaves 2.4 mm of a 16 or 25 mm screw for the PiSugar's nuts.
headroom = by_board(10, 19);
// A pouch cell swells with age, and nothing may press on it.
cell_clearance = 1.4;
depth = 2 * floor_thickness + headroom + pi_size.z + pisugar_size.z + cell_size.z + cell_clearance + gauge_size.z;
// The edge is an arc that meets the print bed at 45°.
edge_radius = 17;
edge_height = edge_radius * sin(45);
seam = depth - edge_height;
lip_height = 2;
// Smaller is smoother, and slower to render.
facet_deg = 8;
