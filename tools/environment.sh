# Sourced by the scripts beside it, from the root of the checkout.

# Prints the interpreter's version, such as 3.11, if bpy has a wheel for it.
supported_version() {
    "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null | grep -x '3\.1[13]'
}

# Sets PYTHON, unless the caller has, and python_version.
choose_python() {
    for candidate in "${PYTHON:-python3}" "${PYTHON:-python3.13}" "${PYTHON:-python3.11}"; do
        if python_version=$(supported_version "$candidate"); then
            PYTHON=$candidate
            return
        fi
    done
    found=$("${PYTHON:-python3}" --version 2>/dev/null) || found="not found"
    echo "bpy has wheels only for Python 3.11 and 3.13, and ${PYTHON:-python3} is $found." \
        "Set PYTHON to one of those." >&2
    exit 2
}

# prepare_environment FOLDER PIP_ARGUMENT...: installs once, and again when the project changes.
# If UV names uv, that does it, several times faster than pip.
prepare_environment() {
    folder=$1
    shift
    recipe=$(pwd && cat pyproject.toml)
    if [ "$recipe" != "$(cat "$folder/recipe" 2>/dev/null)" ]; then
        echo "Installing into $folder" >&2
        if [ -n "${UV:-}" ]; then
            "$UV" venv --quiet --seed --allow-existing --python "$PYTHON" "$folder"
            "$UV" pip install --quiet --python "$folder/bin/python" "$@"
        else
            "$PYTHON" -m venv "$folder"
            "$folder/bin/python" -m pip install --quiet "$@"
        fi
        printf '%s\n' "$recipe" >"$folder/recipe"
    fi
}
