# bare.sh BIN COMMAND...: runs the command as on a machine with no compiler, binutils or headers, and BIN as its PATH.
# Start it with `unshare --map-root-user --mount sh`, so that only the command sees the mounts.
set -eu
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
    echo "bare.sh needs a mount namespace of its own" >&2
    exit 2
fi
for folder in /usr/include /usr/local/include /usr/lib/gcc; do
    if [ -d $folder ]; then mount -t tmpfs empty $folder; fi
done
for name in cc gcc clang as ld; do
    if path=$(command -v $name); then mount --bind /dev/null "$path"; fi
done
export PATH="$1" SHELL="$1/sh"
shift
exec "$@"
