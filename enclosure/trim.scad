// The wing, the beak and the eye. Each prints on its flat side, in its own colour, and is glued on.

// The tips of three feathers, from the middle of the speaker.
feather_tips = [[38, 15], [35, 4], [25, -6.5]];

module wing() {
    difference() {
        scale([growth, growth, 1]) for (i = [0:2]) hull() {
            translate([-2, -i / 2]) dome(18 - i, 6 - i * 0.8, 28);
            translate(feather_tips[i]) dome(5.5, 3.5 - i * 0.4, 16);
        }
        // The grille: slots that sweep back like feathers.
        translate([0, 0, -1]) linear_extrude(8) rotate(14) for (row = [-2:2]) hull()
            for (x = [-1, 1] * (9.5 - row ^ 2 * 1.3)) translate([x, row * 4.2]) circle(d = 2, $fn = 8);
    }
}

// It stands on its root: x is across the duck, y is down, and z is forwards.
module beak() {
    module bill(root_y, root_radii, tip, tip_radii) hull() {
        translate([0, root_y]) linear_extrude(overlap) scale(root_radii) circle(1, $fn = 20);
        translate(tip) rotate([16, 0, 0]) scale(tip_radii) sphere(1, $fn = 20);
    }
    scale([by_board(1, 1.3), growth, growth]) {
        bill(-1.5, [11.5, 6.5], [0, -3.6, 12.5], [13, 4, 8.5]);
        bill(3.6, [10.5, 4.5], [0, 4.4, 8.5], [11, 3, 7.5]);
    }
}

module eye() {
    difference() {
        scale([1, 1.15, 1]) dome(5.2 * growth, 2.4);
        prism(extent(move([glint_at.x, glint_at.y, 0]), disc(light_diameter + 2 * play), -1, 4));
    }
}
