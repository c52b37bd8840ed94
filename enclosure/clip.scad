// The clip, for a strap, a belt or a pocket. It prints on its side, so that it bends along its layers.

clip_width = by_board(18, 26);
clip_length = by_board(48, 66);
clip_thickness = by_board(2.6, 3.2);
// The thickest strap that fits. The jaw closes to `clip_bite`.
clip_gap = 5;
clip_bite = 0.8;

// On the bed, x is away from the duck's back and y is up, from between the two screws.
clip_frame = move([clip_at.x - clip_width / 2, clip_at.y, 0])
    * [[0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]];

module clip() {
    root = clip_screw_spacing / 2 + 4;
    radius = clip_thickness / 2;
    spine = [
        [clip_gap + radius, root - radius], [clip_gap + radius, -root - 4],
        [clip_bite + radius, root - clip_length + 7], [clip_gap + radius, root - clip_length],
    ];
    difference() {
        linear_extrude(clip_width, convexity = 4) {
            polygon(span([0, -root], [clip_gap + radius, root]));
            for (i = [1:len(spine) - 1])
                hull() for (at = [spine[i - 1], spine[i]]) translate(at) circle(radius, $fn = 12);
        }
        for (y = [-1, 1] * clip_screw_spacing / 2)
            prism(extent(on_wall([0, y], 0, clip_width / 2), teardrop(screw_pilot), -1, clip_gap + 1.5));
    }
}
