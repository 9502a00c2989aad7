"""Usage: shared_folder.py FOLDER MOUNT_POINT held|never COMMAND...

Serves a folder, read-only, as a virtual machine's host does, and runs a command in it. Each look-up
gives a new inode. With `held`, a path keeps its inode while the command has it open, as on 9p.
With `never`, the file system does not even say what it is.
"""

import ctypes
import errno
import os
import stat
import struct
import subprocess
import sys
import threading
from pathlib import Path

LOOKUP, GETATTR, OPEN, READ, STATFS, INIT, OPENDIR, READDIR = 1, 3, 14, 15, 17, 26, 27, 28
NEEDS_NOTHING = (18, 25, 29, 34)
NEEDS_NO_REPLY = (2, 36, 42)

served, mount_point = Path(sys.argv[1]), Path(sys.argv[2])
nodes = [served, served]


def attributes(path: Path) -> bytes:
    about = path.stat()
    times = [int(about.st_mtime)] * 3
    return struct.pack("6Q10I", about.st_ino, about.st_size, 1, *times, 0, 0, 0, about.st_mode, 1, 0, 0, 0, 4096, 0)


def is_held(path: Path) -> bool:
    child = Path(f"/proc/self/task/{os.getpid()}/children").read_text().strip()
    for descriptor in os.listdir(f"/proc/{child}/fd") if child else []:
        try:
            opened = Path(os.readlink(f"/proc/{child}/fd/{descriptor}"))
        except OSError:
            continue
        if opened.is_relative_to(mount_point / path.relative_to(served)):
            return True
    return False


def look_up(path: Path) -> bytes:
    about = attributes(path)
    if not (sys.argv[3] == "held" and path in nodes and is_held(path)):
        nodes.append(path)
    latest = len(nodes) - 1 - nodes[::-1].index(path)
    return struct.pack("4Q2I", latest, 0, 0, 0, 0, 0) + about


def listing(folder: Path, start: int) -> bytes:
    entries = b""
    for number, path in list(enumerate(sorted(folder.iterdir()), 1))[start:]:
        name, kind = path.name.encode(), stat.S_IFMT(path.stat().st_mode) >> 12
        entries += struct.pack("2Q2I", number, number, len(name), kind)
        entries += name + bytes(-len(name) % 8)
    return entries


def answer(operation: int, path: Path, body: bytes) -> bytes:
    if operation == INIT:
        return struct.pack("4I2H2I2H8I", 7, 31, 0, 0, 1, 1, 65536, 1, 0, 0, *[0] * 8)
    if operation == LOOKUP:
        return look_up(path / body.rstrip(b"\0").decode())
    if operation == GETATTR:
        return bytes(16) + attributes(path)
    if operation == STATFS and sys.argv[3] == "held":
        return bytes(80)
    if operation in (OPEN, OPENDIR):
        return bytes(16)
    if operation in (READ, READDIR):
        _, start, size = struct.unpack("QQI", body[:20])
        return path.read_bytes()[start:][:size] if operation == READ else listing(path, start)
    if operation in NEEDS_NOTHING:
        return b""
    raise OSError(errno.ENOSYS, "")


def serve(device: int) -> None:
    while True:
        request = os.read(device, 1 << 20)
        _, operation, unique, node = struct.unpack("IIQQ", request[:24])
        if operation in NEEDS_NO_REPLY:
            continue
        try:
            reply, error = answer(operation, nodes[node], request[40:]), 0
        except OSError as failure:
            reply, error = b"", -(failure.errno or errno.EIO)
        os.write(device, struct.pack("IiQ", 16 + len(reply), error, unique) + reply)


def main() -> None:
    device = os.open("/dev/fuse", os.O_RDWR)
    options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
    if ctypes.CDLL(None).mount(b"shared", bytes(mount_point), b"fuse", 1, options) != 0:
        sys.exit("cannot mount")
    threading.Thread(target=serve, args=[device], daemon=True).start()
    # Changing folder before the command has started would wait for the thread above.
    script = 'cd "$0" && exec "$@"'
    sys.exit(subprocess.call(["sh", "-c", script, str(mount_point), *sys.argv[4:]]))


main()
