#!/usr/bin/env python3
"""Generates the manual's images by running the binary in a pseudo-terminal.

    pip install pillow pyte
    cargo build && python3 docs/pictures.py target/debug/super-connect-four

It needs a Unix and the font DejaVu Sans Mono, which Debian has in fonts-dejavu-core.
"""

import contextlib
import os
import pty
import select
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

OUTPUT_DIRECTORY = Path(__file__).parent
CELL_WIDTH, CELL_HEIGHT = 9, 18
DEFAULT_FOREGROUND = "#d8dce4"
DEFAULT_BACKGROUND = "#14161c"
FONTS = [ImageFont.truetype(name, 15) for name in ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf")]

# The escape sequence that ends a synchronized update, and therefore each frame.
FRAME_END = b"\x1b[?2026l"
TIMEOUT_SECONDS = 60

# Duration of each animation frame, which gives about a third of the real speed.
FRAME_MILLISECONDS = 60

# A font's block characters leave gaps, so they are drawn as the left, top, right and bottom of a rectangle, in eighths.
BLOCK_RECTANGLES = {
    **{block: (0, 7 - index, 8, 8) for index, block in enumerate("▁▂▃▄▅▆▇█")},
    **{block: (0, 0, 1 + index, 8) for index, block in enumerate("▏▎▍▌▋▊▉")},
    "▀": (0, 0, 8, 4),
    "▐": (4, 0, 8, 8),
    "▘": (0, 0, 4, 4),
    "▝": (4, 0, 8, 4),
    "▖": (0, 4, 4, 8),
    "▗": (4, 4, 8, 8),
}


class Terminal:
    """The screen and the keyboard of a running program."""

    def __init__(self, descriptor, columns, rows):
        self.descriptor = descriptor
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.pending_bytes = b""

    def read_frame(self, timeout_seconds):
        """Applies the next frame to the screen. Returns False if none arrives within `timeout_seconds`."""
        while FRAME_END not in self.pending_bytes:
            if not select.select([self.descriptor], [], [], timeout_seconds)[0]:
                return False
            self.pending_bytes += os.read(self.descriptor, 1 << 16)
        frame, self.pending_bytes = self.pending_bytes.split(FRAME_END, 1)
        self.stream.feed(frame)
        return True

    def send_keys(self, keys, *expected_texts):
        """Sends `keys`, and waits until the screen contains all of `expected_texts`."""
        os.write(self.descriptor, keys.encode())
        while not all(text in "\n".join(self.screen.display) for text in expected_texts):
            if not self.read_frame(TIMEOUT_SECONDS):
                sys.exit(f"timed out waiting for {expected_texts}; the screen is:\n" + "\n".join(self.screen.display))

    def record_frames(self, keys):
        """Sends `keys`, and returns an image of each frame until the output stops."""
        os.write(self.descriptor, keys.encode())
        # Rendering is slow, so read all output first; otherwise the program would block and skip frames.
        while select.select([self.descriptor], [], [], 1)[0]:
            self.pending_bytes += os.read(self.descriptor, 1 << 16)
        images = []
        while self.read_frame(0):
            images.append(self.render_image())
        return images

    def render_image(self):
        image = Image.new("RGB", (self.screen.columns * CELL_WIDTH, self.screen.lines * CELL_HEIGHT))
        canvas = ImageDraw.Draw(image)
        for row in range(self.screen.lines):
            for column in range(self.screen.columns):
                draw_cell(canvas, column * CELL_WIDTH, row * CELL_HEIGHT, self.screen.buffer[row][column])
        return image


def draw_cell(canvas, x, y, cell):
    def fill_rectangle(left, top, right, bottom, color):
        corner = (x + left * CELL_WIDTH // 8, y + top * CELL_HEIGHT // 8)
        canvas.rectangle([corner, (x + right * CELL_WIDTH // 8 - 1, y + bottom * CELL_HEIGHT // 8 - 1)], color)

    foreground = DEFAULT_FOREGROUND if cell.fg == "default" else f"#{cell.fg}"
    background = DEFAULT_BACKGROUND if cell.bg == "default" else f"#{cell.bg}"
    if cell.reverse:
        foreground, background = background, foreground
    fill_rectangle(0, 0, 8, 8, background)
    if cell.data in BLOCK_RECTANGLES:
        fill_rectangle(*BLOCK_RECTANGLES[cell.data], foreground)
    elif cell.data != " ":
        canvas.text((x, y), cell.data, foreground, FONTS[cell.bold])


@contextlib.contextmanager
def spawn_full_screen(program, arguments, columns=100, rows=31):
    """Runs the full screen with a temporary home directory, which isolates it from the user's settings and games."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (rows, columns))
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        command = [program, "play", *arguments]
        with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as game:
            try:
                terminal = Terminal(master, columns, rows)
                terminal.send_keys("", "Quit")
                yield terminal
            finally:
                game.kill()


def save_screenshot(terminal, name):
    while terminal.read_frame(2):
        pass
    terminal.render_image().quantize(128, Image.Quantize.FASTOCTREE).save(OUTPUT_DIRECTORY / name, optimize=True)


def capture_analysis(program):
    with spawn_full_screen(program, ["5", "--moves", "2 2 1 3 1 flip 3 1"]) as terminal:
        terminal.send_keys("v", "Analysis for X ")
        save_screenshot(terminal, "super-connect-four.png")


def capture_checkers(program):
    with spawn_full_screen(program, ["checkers", "--moves", "11-15 22-18 15x22 25x18 8-11 26-22"]) as terminal:
        terminal.send_keys("b6", "can go to")
        save_screenshot(terminal, "checkers.png")


def capture_study(program):
    with spawn_full_screen(program, ["5", "--moves", "2 2 1 1 3 0 4"]) as terminal:
        terminal.send_keys("v", "O 1??")
        terminal.send_keys("hhhh3", "Variation")
        terminal.send_keys("ktThis lets X make three with both ends open.\r", "blunder", "Analysis for X ")
        save_screenshot(terminal, "study.png")


def capture_flip_and_rot(program):
    with spawn_full_screen(program, ["5", "--moves", "2 1 3 4 4 3 1 0 0 3"], 80, 24) as terminal:
        frames, durations = [terminal.render_image()], [1500]
        for key, pause in [("f", 1800), ("r", 3000)]:
            images = terminal.record_frames(key)
            frames += images
            durations += [FRAME_MILLISECONDS] * (len(images) - 1) + [pause]
    frames = [frame.quantize(128, Image.Quantize.FASTOCTREE) for frame in frames]
    path = OUTPUT_DIRECTORY / "flip-and-rot.gif"
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for capture in (capture_analysis, capture_checkers, capture_study, capture_flip_and_rot):
        capture(sys.argv[1])
