// Variant files to start from. Each shows one kind of rule, and says in comments what to change.

/** @type {{label: string, text: string}[]} */
export const EXAMPLES = [
  {
    label: "A new piece",
    text: `name = "archbishops"
extends = "chess"

# The ranks from Black's side down. Capitals are White's,
# and a number is so many empty squares.
start = "rnbakbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBAKBNR w KQkq - 0 1"

[pieces]
# It moves as a bishop (B) or as a knight (N).
A = { name = "archbishop", moves = "BN" }

[pawn]
promotion = "ARBN"
`,
  },
  {
    label: "A smaller board",
    text: `name = "six by six"
extends = "chess"

# The start gives the board's size too. A * is a hole in it.
start = "rnqknr/pppppp/6/6/PPPPPP/RNQKNR w - - 0 1"

[pawn]
double_step = []
promotion = "QRN"
`,
  },
  {
    label: "A race to a goal",
    text: `name = "gryphon hill"
extends = "chess"
start = "rnbgkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBGKBNR w KQkq - 0 1"

[pieces]
# One diagonal step, and then a straight slide outwards.
G = { name = "gryphon", moves = { bend = [[1, 1], [1, 0]] } }

[pawn]
promotion = "GRBN"

# A king that reaches the centre wins.
[reach]
pieces = "K"
squares = "d4 e4 d5 e5"
`,
  },
  {
    label: "Captured pieces come back",
    text: `name = "little house"
extends = "chess"

# The pieces in brackets start in hand.
start = "rbqkr/ppppp/5/5/PPPPP/RBQKR[Nn] w - - 0 1"

[pawn]
double_step = []

[hands]
captures = true
`,
  },
  {
    label: "No kings: capture everything",
    text: `name = "last one standing"
extends = "chess"
start = "rnbbnr/pppppp/6/6/PPPPPP/RNBBNR w - - 0 1"

[pawn]
double_step = []
promotion = "RBN"

# No piece has to be kept out of check.
[royal]
pieces = ""

# A side with no pieces loses. Try "win".
[extinction]
pieces = "*"
result = "loss"

[rules]
must_capture = true
stalemate = "loss"
`,
  },
  {
    label: "Pieces change colour",
    text: `name = "turncoats"
extends = "chess"

[rules]
# Four moves of chess, then four in which a piece
# that captures changes colour, and so on.
phases = ["none", "andernach"]
phase_length = 4

[pieces]
Q = { name = "queen", moves = "Q", flips = false }
`,
  },
  {
    label: "Two different armies",
    text: `name = "cannons and camels"
extends = "chess"
start = "rlbqkblr/pppppppp/8/8/8/8/PPPPPPPP/CNBQKBNC w - - 0 1"

[pieces]
# It moves (m) as a rook, and captures (c) over one piece (p).
C = { name = "cannon", moves = "mRcpR" }
# A long leap (C), or one straight step (W).
L = { name = "camel", moves = "CW" }
`,
  },
  {
    label: "A section of a variants.ini",
    text: `# Fairy-Stockfish's format. The last section is played.
[glutton:chess]
mustCapture = true
`,
  },
];
