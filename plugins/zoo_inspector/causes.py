"""What the network can say of a frame, in the order of its outputs."""

SOUND = "sound"
REASONS = {
    SOUND: "",
    "no storm": "no storm here: nothing like a tropical cyclone is near this position",
    "inverted": "the picture looks inverted, with warm cloud over a cold sea: check the grey scale",
    "enhanced": "the picture looks enhanced (as by the BD curve) or has too few grey levels",
    "calibration": "the contrast looks stretched, clipped or shifted: check the calibration",
    "channel": "the picture looks like water vapour, visible or shortwave, not the infrared window",
    "overlay": "the picture seems to have lines, text or patches over the storm",
    "noise": "the picture is too noisy, striped or compressed",
    "blur": "the picture is too blurred or blocky: check its pixel size",
    "distorted": "the picture looks distorted or torn: check its pixel size and projection",
}
CAUSES = list(REASONS)
