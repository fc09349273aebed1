"""Running a program that wants a terminal."""
import os
import pty
import select
import signal
import time


def typed_into(command, keys, folder, until, **env):
    """What a program on a terminal prints, as far as `until`."""
    process, terminal = pty.fork()
    if process == 0:
        os.chdir(folder)
        os.execve(command[0], command, {**os.environ, "HOME": str(folder), "TERM": "vt100", **env})
    os.write(terminal, keys.encode())
    printed, deadline = b"", time.monotonic() + 60
    while until.encode() not in printed and time.monotonic() < deadline:
        if select.select([terminal], [], [], 1)[0]:
            printed += os.read(terminal, 1 << 16)
    os.kill(process, signal.SIGKILL)
    os.waitpid(process, 0)
    os.close(terminal)
    return printed.decode(errors="replace")
