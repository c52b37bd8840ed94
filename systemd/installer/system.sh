# shellcheck shell=bash
# Where the duck lives, and how a release is wired into the system and out of it.
#
# A release is a folder in /opt/duckwalk/releases with its own packages, models and copy of the installer.

prefix=/opt/duckwalk
current=$prefix/current
boot=/boot/firmware
units=(duckwalk.service duckwalk-card.service duckwalk-power-cut.service)
# shellcheck disable=SC2034
home=/var/lib/duckwalk wheel_cache=/var/cache/duckwalk

say() { echo "duckwalk: $*" >&2; }
die() { say "$*"; exit 2; }

# Not so in a chroot, where an image is being prepared.
is_booted() { [[ -d /run/systemd/system ]]; }

begin_as_root() {
    ((EUID == 0)) || die "This changes the system. Run it with sudo."
    umask 022
    cd /
    exec 9>/run/duckwalk-install.lock
    flock --nonblock 9 || die "Another install or uninstall is running. Wait for it to end."
}

has_headset() { [[ -e $1/with-headset ]]; }

profile_of() { sed -n 's/^profile=//p' "$1/target"; }

wire_in() {
    local release=$1 wanted=(all "$(profile_of "$1")") ducks file destination
    if has_headset "$release"; then wanted+=(headset); fi
    while read -r ducks file destination; do
        if [[ " ${wanted[*]} " == *" $ducks "* ]]; then
            install -D --mode="$([[ $destination == */bin/* ]] && echo 755 || echo 644)" "$release/$file" "$destination"
        fi
    done <"$release/placement"
    systemctl --quiet enable "${units[@]}"
    ln -sfn "$release" "$current.new"
    mv -T "$current.new" "$current"
    sync
    if is_booted; then systemctl daemon-reload; fi
}

# Removes the files that one release placed, except those that a second release, if given, has placed since.
remove_files_of() {
    local ducks destination
    while read -r ducks _ destination; do
        [[ $ducks == "#" ]] && continue
        if [[ ${2:-} ]] && grep -qF " $destination" "$2/placement" && { [[ $ducks != headset ]] || has_headset "$2"; }; then
            continue
        fi
        rm -f "$destination"
        if [[ $destination == *.service.d/* ]]; then rmdir "${destination%/*}" 2>/dev/null || true; fi
    done <"$1/placement"
}

wire_out() {
    systemctl --quiet disable "${units[@]}" 2>/dev/null || true # they may be gone already
    remove_files_of "$1"
    rm -f "$current"
    if is_booted; then systemctl daemon-reload; fi
}

# Prints the name of each boot file that it changes.
configure_boot() { /usr/bin/python3 -I "$1/boot.py" "$2" "$boot"; }
