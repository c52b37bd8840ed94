// The room that each bought part takes, and the ways in and out that have to stay open.

function block(frame, size) = extent(frame, rectangle(size), 0, size.z);

function panel_button(name, colour, frame, size) = [
    [name, colour, extent(frame, disc(size[0]), -size[2], 4)],
    [str(name, ": nut"), "silver", extent(frame, disc(size[1], 6), -wall - 3, -wall - 1)],
];

// The small boards that are taped inside a low fence, as [name, frame, size].
back_boards = [["accelerometer", in_back(accelerometer_at), accelerometer_size]];
front_boards = [
    ["amplifier", in_front(amplifier_at), amplifier_size],
    ["haptics", in_front(haptics_at), haptics_size],
    ["gauge", in_front(gauge_at), gauge_size],
];

pisugar_frame = pi_frame * move([pisugar_size.x / 2, pisugar_size.y / 2, -pi_size.z]) * turn_x(180);
mic_frame = in_front(mic_at) * rise(mic_boss_height);
light_frame = on_face(eye_at + glint_at);
// The socket's board lies on a plinth, just behind the wall.
charging_setback = wall + 0.8;

// [name, colour, extent]. Pieces of one component share the name before the colon.
components = [
    ["board", "green", extent(pi_frame, span([0, 0], [pi_size.x, pi_size.y]), -pi_size.z, 0)],
    for (fitting = pi_fittings)
        [str("board: ", fitting[0]), "dimgray", extent(pi_frame, span(fitting[1], fitting[2]), 0, fitting[3])],
    ["battery: PiSugar", "dimgray", block(pisugar_frame, pisugar_size)],
    ["battery: cell", "silver", block(pisugar_frame * rise(pisugar_size.z), cell_size)],
    for (entry = concat(back_boards, front_boards)) [entry[0], "royalblue", block(entry[1], entry[2])],
    ["speaker", [0.25, 0.2, 0.1], extent(in_front(speaker_at), disc(speaker_diameter), 0, speaker_height)],
    ["mic", "royalblue", block(mic_frame, mic_size)],
    ["windscreen", "lightcoral", extent(on_face(mic_at), disc(windscreen_diameter - play, 24), -pocket_depth, 1)],
    ["motor", "silver", extent(in_back(motor_at), disc(motor_diameter), 0, motor_height)],
    ["light", "white", extent(light_frame, disc(light_diameter), -floor_thickness - 4, 2.6)],
    each panel_button("button", "tomato", button_frame, button_size),
    each panel_button("power button", "gold", power_button_frame, power_button_size),
    ["charging socket", "royalblue", extent(
        charging_frame, rectangle([charging_size.x, charging_size.z]),
        -charging_setback - charging_size.y, -charging_setback
    )],
];

// [name, extent]: what has to pass, from inside the duck to well clear of it.
reach = 200;
ports = [
    ["charging", extent(charging_frame, rectangle(plug_size), -charging_setback, reach)],
    ["mic", extent(on_face(mic_at), disc(1.5), -floor_thickness - mic_boss_height, reach)],
    ["speaker", extent(on_face(speaker_at), disc(1.5), -floor_thickness, reach)],
    ["light", extent(light_frame, disc(light_diameter), -floor_thickness, reach)],
    ["button", extent(button_frame, disc(button_size[0]), -wall, reach)],
    ["power button", extent(power_button_frame, disc(power_button_size[0]), -wall, reach)],
    for (frame = vent_frames) ["vent", extent(frame, rectangle(vent_size - [0.5, 7]), -wall - 1, 6)],
];
