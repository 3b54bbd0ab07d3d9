"""A whole tileduel bot: it seeks one 2048 Battle and plays it to the end.

pip install websockets
python3 bot.py ws://127.0.0.1:2048
"""

import json
import sys
import time
from itertools import pairwise

from websockets.sync.client import connect

Board = list[list[int]]


def can_slide_left(board: Board) -> bool:
    return any(b != 0 and (a == 0 or a == b > 0) for row in board for a, b in pairwise(row))


def choose(board: Board) -> str:
    """Keeps the big tiles in the bottom left corner. Put your own idea here."""
    columns = [list(column) for column in zip(*board)]
    views = {"left": board, "down": [line[::-1] for line in columns], "right": [line[::-1] for line in board]}
    return next((direction for direction, view in views.items() if can_slide_left(view)), "up")


def main(url: str) -> None:
    with connect(url) as server:
        # As a guest it needs no token. To be rated, give a name, and keep the token from the welcome.
        server.send(json.dumps({"hello": {"protocol": 1, "name": "", "guest": True, "bot": True}}))
        server.send(json.dumps({"seek": {"game": "2048", "mode": "battle"}}))
        me, seq = 0, 0
        for frame in server:
            match json.loads(frame):
                case {"start": start}:
                    me = start["you"]
                    side, seq = start["sides"][me], start["sides"][me]["seq"]
                    time.sleep(start["starts_in_ms"] / 1000)
                case {"update": side} if side["side"] == me and side["seq"] == seq:
                    time.sleep(0.1 + side["locked_ms"] / 1000)
                case {"end": end}:
                    print("I won:" if end["winner"] == me else "I did not win:", end["reason"], end["scores"])
                    return
                case {"error": error}:
                    sys.exit(error["message"])
                case _:
                    continue
            seq += 1
            server.send(json.dumps({"play": {"seq": seq, "move": {"slide": choose(side["board"])}}}))
    sys.exit("the server closed the connection")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:2048")
