# Sourced by the other scripts. `use_stack NAME` makes a conda environment with FreeCAD once, then puts it on the paths.
#
#   latest    FreeCAD 1.1.3, with every package in pyproject.toml
#   official  the Python and numpy of the official builds, with the versions that the Addon Manager pins
#   qt5       the same on Qt 5 and PySide2, as in the official 1.0
#   bare      as official, with only the packages that official builds ship

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
envs=${SKETCHRETRIEVAL_ENVS:-${XDG_CACHE_HOME:-$HOME/.cache}/sketchretrieval}

fail() {
    echo "$*" >&2
    exit 1
}

# make_once STAMP COMMAND...: run the command, unless it has already succeeded with the same arguments.
make_once() {
    local stamp=$1
    shift
    [ "$(cat "$stamp" 2>/dev/null)" = "$*" ] && return
    "$@"
    echo "$*" >"$stamp"
}

create_environment() {
    local tool
    for tool in "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}"; do
        if command -v "$tool" >/dev/null; then
            echo "Installing FreeCAD in $prefix. This happens once, and takes a few minutes."
            rm -rf "$prefix"
            "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
            return
        fi
    done
    fail "This needs micromamba, mamba or conda. Install one of them, then run the command again."
}

install_packages() {
    echo "Installing Python packages in $prefix."
    python -m pip install --quiet --root-user-action ignore "$@"
}

fetch_wheels() {
    python -m pip download --quiet --only-binary=:all: --dest "$prefix/wheels" "$@"
}

install_display() {
    local sudo=sudo
    [ "$(id -u)" != 0 ] || sudo=
    echo "The tests of the window need Xvfb, xdotool and software OpenGL. Installing them."
    if command -v apt-get >/dev/null; then
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq xvfb xdotool libgl1-mesa-dri libglx-mesa0
    elif command -v dnf >/dev/null; then
        $sudo dnf install -y xorg-x11-server-Xvfb xdotool mesa-dri-drivers mesa-libGL
    else
        fail "Install Xvfb, xdotool and Mesa with this system's package manager, then run the command again."
    fi
}

has_display() {
    command -v Xvfb && command -v xdotool && find /usr/lib* -maxdepth 3 -name swrast_dri.so | grep .
} >/dev/null 2>&1

need_display() {
    [ "$(uname)" != Linux ] || has_display || install_display
}

use_stack() {
    local stack=$1 conda packages
    case $stack in
        latest) conda=(freecad=1.1.3) ;;
        official | bare) conda=(freecad=1.0.0 python=3.11 numpy=1.26) ;;
        qt5) conda=(freecad=0.21.2 python=3.11 numpy=1.26) ;;
        *) fail "There is no stack '$stack'. Choose latest, official, qt5 or bare." ;;
    esac
    prefix=$envs/$stack
    make_once "$prefix/.conda-stamp" create_environment "${conda[@]}" pip
    export PATH=$prefix/bin:$PATH PYTHONPATH=$root:$prefix/lib PYTHONNOUSERSITE=1
    packages=$(python "$root/scripts/requirements.py" "$stack")
    # shellcheck disable=SC2086  # One word a package.
    make_once "$prefix/.pip-stamp" install_packages $packages
    if [ "$stack" = bare ]; then  # So that pressing Install needs no network.
        make_once "$prefix/.wheel-stamp" fetch_wheels trimesh opencv-python-headless "${packages##* }"
        export PIP_NO_INDEX=1 PIP_FIND_LINKS=$prefix/wheels
    fi
}
