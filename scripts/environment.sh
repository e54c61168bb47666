# Sourced by the other scripts. `use_stack NAME` makes a conda environment with FreeCAD once, then puts it on the paths.
#
#   latest    FreeCAD 1.1.3, with every package in pyproject.toml
#   official  the Python and numpy of the official builds, with only what the Addon Manager installs
#   qt5       the same on Qt 5 and PySide2, as in the official 1.0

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

use_stack() {
    local stack=$1 conda packages
    case $stack in
        latest) conda=(freecad=1.1.3) ;;
        official) conda=(freecad=1.0.0 python=3.11 numpy=1.26) ;;
        qt5) conda=(freecad=0.21.2 python=3.11 numpy=1.26) ;;
        *) fail "There is no stack '$stack'. Choose latest, official or qt5." ;;
    esac
    prefix=$envs/$stack
    make_once "$prefix/.conda-stamp" create_environment "${conda[@]}" pip
    export PATH=$prefix/bin:$PATH PYTHONPATH=$root:$prefix/lib PYTHONNOUSERSITE=1
    packages=$(python "$root/scripts/requirements.py" "$stack")
    # shellcheck disable=SC2086  # One word a package.
    make_once "$prefix/.pip-stamp" install_packages $packages
}
