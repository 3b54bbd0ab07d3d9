"""A whole tileduel bot: it seeks one 2048 Battle and plays it to the end, or plays a whole 2048 tournament.

pip install websockets
python3 bot.py ws://127.0.0.1:2048 [--tournament ID]
"""

import argparse
import json
import secrets
import sys
import time
from itertools import pairwise

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

Board = list[list[int]]


def can_slide_left(board: Board) -> bool:
    return any(b != 0 and (a == 0 or a == b > 0) for row in board for a, b in pairwise(row))


def choose(board: Board) -> str:
    """Keeps the big tiles in the bottom left corner. Put your own idea here."""
    columns = [list(column) for column in zip(*board)]
    views = {"left": board, "down": [line[::-1] for line in columns], "right": [line[::-1] for line in board]}
    return next((direction for direction, view in views.items() if can_slide_left(view)), "up")


def main(url: str, tournament: str | None) -> None:
    with connect(url) as server:
        # A guest needs no token, and a tournament gets a new name. To keep a name, keep the token from the welcome.
        name = f"python-{secrets.token_hex(3)}"
        server.send(json.dumps({"hello": {"protocol": 2, "name": name, "guest": not tournament, "bot": True}}))
        wish = {"enter_tournament": {"id": tournament}} if tournament else {"seek": {"game": "2048", "mode": "battle"}}
        server.send(json.dumps(wish))
        me, seq = 0, 0
        for frame in server:
            match json.loads(frame):
                case {"start": start}:
                    me = start["you"]
                    side, seq = start["sides"][me], start["sides"][me]["seq"]
                    print("Playing", start["sides"][1 - me]["name"], "for a few minutes at most.", flush=True)
                    time.sleep(start["starts_in_ms"] / 1000)
                case {"update": side} if side["side"] == me and side["seq"] == seq and not side["status"]["done"]:
                    time.sleep(0.1 + side["locked_ms"] / 1000)
                case {"end": end}:
                    print("I won:" if end["winner"] == me else "I did not win:", end["reason"], end["scores"])
                    if not tournament:
                        return
                    seq = -1  # Whatever else comes of that match needs no move.
                    continue
                case {"tournament": {"game": game}} if game not in ("2048", "chain"):
                    server.send(json.dumps({"leave_tournament": {"id": tournament}}))
                    sys.exit(f"this bot only slides tiles, and that tournament plays {game}")
                case {"tournament": {"phase": "finished" | "cancelled" as phase, "you": you}}:
                    print(f"The tournament is {phase}.", f"My place: {you['place']}" if you else "")
                    return
                case {"error": error}:
                    sys.exit(error["message"])
                case _:
                    continue
            seq += 1
            server.send(json.dumps({"play": {"seq": seq, "move": {"slide": choose(side["board"])}}}))
    sys.exit("the server closed the connection")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("url", nargs="?", default="ws://127.0.0.1:2048")
    parser.add_argument("--tournament", metavar="ID", help="enter this tournament, by its id or its code")
    arguments = parser.parse_args()
    try:
        main(arguments.url, arguments.tournament)
    except (ConnectionClosed, OSError) as cause:
        sys.exit(f"no connection to the server: {cause}")
