"""Plays seeded random games in another program, and prints each as a line of JSON.

usage: oracle.py pyffish|python-chess GAMES INI NAME...

INI is a variants.ini for pyffish to load, or "-". oracles.rs holds our rules against the output.
"""

import json
import random
import sys
from pathlib import Path

MOST_PLIES = 200
FEN_EVERY = 10


def pyffish_game(name, chance):
    import pyffish

    start = pyffish.start_fen(name)
    moves, legal, fens = [], [], {}
    while True:
        legal.append(sorted(pyffish.legal_moves(name, start, moves)))
        if len(moves) % FEN_EVERY == FEN_EVERY - 1:
            fens[len(moves)] = pyffish.get_fen(name, start, moves)
        if not legal[-1] or len(moves) == MOST_PLIES:
            break
        moves.append(chance.choice(legal[-1]))
    result = "*"
    if not legal[-1]:
        value = pyffish.game_result(name, start, moves)
        is_white = pyffish.get_fen(name, start, moves).split()[1] == "w"
        result = "1/2-1/2" if value == 0 else "1-0" if (value > 0) == is_white else "0-1"
    return {"start": None, "moves": moves, "legal": legal, "fens": fens, "result": result}


def python_chess_game(name, chance):
    import chess
    import chess.variant

    if name == "fischerandom":
        board = chess.Board.from_chess960_pos(chance.randrange(960))
    else:
        board = chess.variant.find_variant(name)()
    game = {"start": board.fen(), "moves": [], "legal": [], "fens": {}, "sans": []}
    while True:
        moves = sorted(board.legal_moves, key=board.uci)
        game["legal"].append([board.uci(move) for move in moves])
        game["fens"][len(game["moves"])] = board.fen()
        if not moves or len(game["moves"]) == MOST_PLIES:
            return game | {"result": "*" if moves else board.result()}
        move = chance.choice(moves)
        game["moves"].append(board.uci(move))
        game["sans"].append(board.san(move))
        board.push(move)


def main():
    program, games, ini, *names = sys.argv[1:]
    if ini != "-":
        import pyffish

        pyffish.load_variant_config(Path(ini).read_text())
    play = {"pyffish": pyffish_game, "python-chess": python_chess_game}[program]
    for name in names:
        for seed in range(int(games)):
            print(json.dumps({"variant": name} | play(name, random.Random(f"{name} {seed}"))))


main()
