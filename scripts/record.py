"""Records a real match between two bots, as a spectator's terminal shows it, to docs/match.gif.

pip install pillow pyte    # and the DejaVu fonts
cargo build --release && python3 scripts/record.py
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyte
from terminal_picture import picture

ROOT = Path(__file__).resolve().parent.parent
SKIP_SECONDS, RECORD_SECONDS, FRAME_MS = 70, 12, 50


def watch(terminal: int) -> list[bytes]:
    """What the terminal was sent in each frame. The first frame holds all that came before it."""
    chunks, frame_ends = [b""], time.monotonic() + SKIP_SECONDS
    while len(chunks) <= RECORD_SECONDS * 1000 // FRAME_MS:
        if select.select([terminal], [], [], max(0, frame_ends - time.monotonic()))[0]:
            chunks[-1] += os.read(terminal, 1 << 16)
        else:
            chunks.append(b"")
            frame_ends += FRAME_MS / 1000
    return chunks


def main() -> None:
    with ExitStack() as stack:
        environment = {"HOME": stack.enter_context(tempfile.TemporaryDirectory()), "COLORTERM": "truecolor"}

        def start(*args: str, **streams: Any) -> subprocess.Popen[bytes]:
            child = subprocess.Popen(
                [ROOT / "target/release/tileduel", *args], env=environment, start_new_session=True, **streams
            )
            stack.callback(child.wait)
            stack.callback(child.terminate)
            return child

        server = start("serve", "--listen", "127.0.0.1:0", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert server.stdout is not None
        address = server.stdout.readline().split()[-1].decode()
        for name, level in [("Granite", "4"), ("Diamond", "5")]:
            start("bot", address, "--name", name, "--level", level, stdout=subprocess.DEVNULL)
        time.sleep(1)
        terminal, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        start("watch", address, "--tv", stdin=inner, stdout=inner)
        chunks = watch(terminal)
    screen, frames = pyte.Screen(80, 24), []
    stream = pyte.ByteStream(screen)
    for chunk in chunks:
        stream.feed(chunk)
        frames.append(picture(screen))
    frames[0].save(ROOT / "docs/match.gif", save_all=True, append_images=frames[1:], duration=FRAME_MS, loop=0)


if __name__ == "__main__":
    main()
