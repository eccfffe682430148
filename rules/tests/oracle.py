"""Plays seeded random games in another program, and prints each as a line of JSON.

usage: oracle.py pyffish|python-chess GAMES INI NAME...
       oracle.py judge < GAMES.json

INI is a variants.ini for pyffish to load, or "-". oracles.rs holds our rules against the output.
`judge` prints, for each of a list of games, the result that can be claimed one ply before its end
and at its end.
"""

import json
import random
import re
import sys
from pathlib import Path

MAX_PLIES = 200
# A game that is after its captures may go on for longer, so that it reaches the counts of moves.
MAX_GREEDY_PLIES = 400


def result_text(value, is_white):
    return "1/2-1/2" if value == 0 else "1-0" if (value > 0) == is_white else "0-1"


def claim(name, start, moves):
    """The result that a player could claim, or "*"."""
    import pyffish

    is_over, value = pyffish.is_optional_game_end(name, start, moves)
    is_white = (start.split()[1:2] != ["b"]) == (len(moves) % 2 == 0)
    return result_text(value, is_white) if is_over else "*"


def occupied(fen):
    squares = set()
    for rank, text in enumerate(reversed(fen.split()[0].split("[")[0].split("/")), 1):
        cells = re.sub(r"\d+", lambda run: "." * int(run[0]), re.sub("[+~]", "", text))
        squares |= {f"{chr(97 + file)}{rank}" for file, cell in enumerate(cells) if cell != "."}
    return squares


def preferred(style, legal, moves, fen):
    """The moves from which a player of this style chooses."""
    ends = {move: re.findall(r"[a-z]\d+", move) for move in legal}
    if style == "greedy":
        taken = occupied(fen)
        return [move for move in legal if ends[move][-1] in taken - {ends[move][0]}]
    if style == "shuttling" and len(moves) > 40:
        last = re.findall(r"[a-z]\d+", moves[-2])
        return [move for move in legal if ends[move] == last[::-1] and len(set(last)) == 2]
    return []


def pyffish_game(name, chance, seed):
    import pyffish

    style = ["plain", "greedy", "shuttling"][seed % 3]
    max_plies = MAX_GREEDY_PLIES if style == "greedy" else MAX_PLIES
    start = pyffish.start_fen(name)
    moves, legal, fens, claims, boards = [], [], [], [], set()
    while True:
        # pyffish replays the moves on every call, so a call starts only as far back as it must.
        recent = (fens[-4], moves[-4:]) if len(moves) > 4 else (start, moves)
        legal.append(sorted(pyffish.legal_moves(name, *recent)))
        fens.append(pyffish.get_fen(name, *recent))
        board = fens[-1].split()[0]
        may_end = len(moves) <= 12 or board in boards or claim(name, fens[-13], moves[-12:]) != "*"
        boards.add(board)
        claims.append(claim(name, start, moves) if legal[-1] and may_end else "*")
        if not legal[-1] or claims[-1] != "*" or len(moves) == max_plies:
            break
        choices = preferred(style, legal[-1], moves, fens[-1])
        moves.append(chance.choice(choices if choices and chance.random() < 0.95 else legal[-1]))
    result = "*"
    if not legal[-1]:
        result = result_text(pyffish.game_result(name, start, moves), fens[-1].split()[1] == "w")
    return {
        "start": None,
        "moves": moves,
        "legal": legal,
        "fens": fens,
        "claims": claims,
        "sans": pyffish.get_san_moves(name, start, moves, False, pyffish.NOTATION_SAN),
        "result": result,
    }


def python_chess_game(name, chance, _seed):
    import chess
    import chess.variant

    if name == "fischerandom":
        board = chess.Board.from_chess960_pos(chance.randrange(960))
    else:
        board = chess.variant.find_variant(name)()
    game = {"start": board.fen(), "moves": [], "legal": [], "fens": [], "sans": []}
    while True:
        moves = sorted(board.legal_moves, key=board.uci)
        game["legal"].append([board.uci(move) for move in moves])
        game["fens"].append(board.fen())
        if not moves or len(game["moves"]) == MAX_PLIES:
            return game | {"result": "*" if moves else board.result()}
        move = chance.choice(moves)
        game["moves"].append(board.uci(move))
        game["sans"].append(board.san(move))
        board.push(move)


def judge():
    for game in json.load(sys.stdin):
        lines = [game["moves"][:-1], game["moves"]]
        print(json.dumps([claim(game["variant"], game["start"], moves) for moves in lines]))


def main():
    program, games, ini, *names = sys.argv[1:]
    if ini != "-":
        import pyffish

        pyffish.load_variant_config(Path(ini).read_text())
    play = {"pyffish": pyffish_game, "python-chess": python_chess_game}[program]
    for name in names:
        for seed in range(int(games)):
            game = play(name, random.Random(f"{name} {seed}"), seed)
            print(json.dumps({"variant": name} | game))


if sys.argv[1] == "judge":
    judge()
else:
    main()
