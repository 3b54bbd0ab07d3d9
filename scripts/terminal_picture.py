"""Draws the screen of an emulated terminal as an image."""

import pyte
from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH, CELL_HEIGHT = 10, 20
REGULAR = ImageFont.truetype("DejaVuSansMono.ttf", 16)
BOLD = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 16)
NAMED = {
    "black": "000000",
    "red": "cd3131",
    "green": "0dbc79",
    "brown": "c8a010",
    "blue": "2472c8",
    "magenta": "bc3fbc",
    "cyan": "11a8cd",
    "white": "d0d0d0",
    "brightblack": "666666",
    "brightred": "f14c4c",
    "brightgreen": "23d18b",
    "brightbrown": "f5f543",
    "brightblue": "3b8eea",
    "brightmagenta": "d670d6",
    "bfightmagenta": "d670d6",  # pyte spells this background so.
    "brightcyan": "29b8db",
    "brightwhite": "ffffff",
}
# Terminals draw these to the edges of the cell, which a font does not: each is its top and bottom, in eighths.
BLOCKS = {"▀": (0, 4), **{glyph: (7 - height, 8) for height, glyph in enumerate("▁▂▃▄▅▆▇█")}}


def colour(name: str, default: str) -> str:
    return "#" + (default if name == "default" else NAMED.get(name, name))


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (screen.columns * CELL_WIDTH, screen.lines * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for row in range(screen.lines):
        # From the right, so that a wide glyph is drawn over its neighbour's background.
        for column in reversed(range(screen.columns)):
            cell = screen.buffer[row][column]
            ink, paper = colour(cell.fg, "d0d0d0"), colour(cell.bg, "000000")
            if cell.reverse:
                ink, paper = paper, ink
            x, y = column * CELL_WIDTH, row * CELL_HEIGHT
            draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=paper)
            if cell.data in BLOCKS:
                top, bottom = (y + eighths * CELL_HEIGHT // 8 for eighths in BLOCKS[cell.data])
                draw.rectangle((x, top, x + CELL_WIDTH - 1, bottom - 1), fill=ink)
            elif cell.data.strip():
                draw.text((x, y), cell.data, font=BOLD if cell.bold else REGULAR, fill=ink)
    return image
