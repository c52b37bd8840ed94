# shellcheck shell=bash disable=SC2154
# The system's packages. Those that compile against its headers come from here, and not from the bundle.

install_packages() {
    local wanted=(python3-pip python3-pyaudio python3-systemd libgomp1 dbus polkitd bluez rfkill) missing=() package
    if [[ $(board) == *"Raspberry Pi"* ]]; then
        wanted+=(python3-lgpio)
    else
        say "This is not a Raspberry Pi, so lgpio is left out and the pins will not work."
    fi
    if [[ $profile == pi5 ]]; then wanted+=(build-essential cmake git ninja-build python3-dev); fi
    if [[ $headset ]]; then wanted+=(bluez-alsa-utils); fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}."
    apt-get update -qq >&2 || say "Could not refresh the package lists; trying with the old ones."
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
        "${missing[@]}" >&2 9>&- ||
        die "Could not install ${missing[*]}. Check that the Pi is on the internet and that its date is right."
}

start_bluetooth() {
    is_booted || return 0
    rfkill unblock bluetooth || return # Raspberry Pi OS may start with it blocked
    systemctl restart bluetooth.service
}

start_headset() {
    # That one plays a phone's music through the duck's speaker.
    systemctl --quiet disable bluealsa-aplay.service
    is_booted || return 0
    systemctl stop bluealsa-aplay.service
    systemctl restart bluealsa.service
}
