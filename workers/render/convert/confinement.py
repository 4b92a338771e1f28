"""Runs a program under limits, with no network, and ends it with all its children when standard input closes.

python confinement.py SECONDS PROGRAM [ARGUMENT ...]

The caller holds the other end of standard input, so the program does not outlive a renderer that is killed.
"""

import ctypes
import os
import platform
import resource
import signal
import struct
import subprocess
import sys
import threading

MAX_MEMORY_BYTES = 2 << 30
MAX_FILE_BYTES = 200 << 20
SOCKET_CALLS = {"x86_64": 41, "aarch64": 198}  # Linux's number for socket(2)
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06  # instructions of a seccomp filter
CALL_OFFSET, FIRST_ARGUMENT_OFFSET, AF_UNIX = 0, 16, 1
ALLOW, DENY = 0x7FFF_0000, 0x0005_000D  # the call then fails with EACCES


def main() -> None:
    seconds, *command = sys.argv[1:]
    limits = {
        resource.RLIMIT_CPU: int(seconds),
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_CORE: 0,
        **({resource.RLIMIT_DATA: MAX_MEMORY_BYTES} if sys.platform == "linux" else {}),
    }
    for kind, most in limits.items():
        lowest = min(limit for limit in (most, *resource.getrlimit(kind)) if limit != resource.RLIM_INFINITY)
        resource.setrlimit(kind, (lowest, lowest))
    if sys.platform == "linux" and platform.machine() in SOCKET_CALLS:
        _forbid_network(SOCKET_CALLS[platform.machine()])
    os.setsid()
    threading.Thread(target=_end_with_caller, daemon=True).start()
    os._exit(abs(subprocess.call(command, stdin=subprocess.DEVNULL)))


def _forbid_network(socket_call: int) -> None:
    """Lets this process and its children open only local sockets. Unlike a namespace, this works in any container."""
    steps = [
        (LOAD, 0, 0, CALL_OFFSET),
        (JUMP_IF_EQUAL, 0, 3, socket_call),
        (LOAD, 0, 0, FIRST_ARGUMENT_OFFSET),
        (JUMP_IF_EQUAL, 1, 0, AF_UNIX),
        (RETURN, 0, 0, DENY),
        (RETURN, 0, 0, ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program, prctl = struct.pack("HP", len(steps), ctypes.addressof(code)), ctypes.CDLL(None).prctl
    if prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0):
        sys.exit(os.EX_NOPERM)


def _end_with_caller() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
