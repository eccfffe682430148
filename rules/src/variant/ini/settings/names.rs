//! The vocabulary of a `variants.ini`: its types of piece and its options.
//!
//! Options for rules that we lack are listed too, so that a section which uses one is told so, and
//! not that it has misspelled something.

/// The types with moves of their own, in the order in which a section gives them their letters.
pub const TYPES: [(&str, &str); 36] = [
    ("pawn", "fmWfcF"),
    ("knight", "N"),
    ("bishop", "B"),
    ("rook", "R"),
    ("queen", "Q"),
    ("fers", "F"),
    ("alfil", "A"),
    ("fersAlfil", "FA"),
    ("silver", "FfW"),
    ("aiwok", "RNF"),
    ("bers", "RF"),
    ("archbishop", "BN"),
    ("chancellor", "RN"),
    ("amazon", "QN"),
    ("knibis", "mNcB"),
    ("biskni", "mBcN"),
    ("kniroo", "mNcR"),
    ("rookni", "mRcN"),
    ("shogiPawn", "fW"),
    ("lance", "fR"),
    ("shogiKnight", "fN"),
    ("gold", "WfF"),
    ("dragonHorse", "BW"),
    ("clobber", "cW"),
    ("breakthrough", "fmWfF"),
    ("immobile", ""),
    ("cannon", "mRcpR"),
    ("janggiCannon", "pR"),
    ("soldier", "fsW"),
    ("horse", "nN"),
    ("elephant", "nA"),
    ("janggiElephant", "nZ"),
    ("banner", "RcpRnN"),
    ("wazir", "W"),
    ("commoner", "K"),
    ("centaur", "KN"),
];
/// How many types there are of the form `customPiece1`.
pub const CUSTOM_PIECES: usize = 25;

/// What an option's value is. Most lists and regions may be set for one side, as in `flagPieceWhite`.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Flag,
    Number,
    File,
    Result,
    /// One of the [`WORDS`] of its option.
    Word,
    Text,
    Types,
    Region,
}

impl Form {
    /// Whether each side can have its own value.
    pub fn is_sided(self) -> bool {
        matches!(self, Form::Types | Form::Region)
    }
}

/// The options that we read, by form. Spaces part their names.
const OPTIONS: [(Form, &str); 8] = [
    (
        Form::Flag,
        "bikjangRule blastOnCapture cambodianMoves capturesToHand castling castlingDroppedPiece \
         checkCounting checking chess960 doubleStep dropChecks dropLoop dropOppositeColoredBishop \
         dropPromoted dupleCheck extinctionClaim extinctionPseudoRoyal firstRankPawnDrops \
         flagMove flagPieceBlockedWin flagPieceSafe flyingGeneral gating immobilityIllegal \
         makpongRule mandatoryPawnPromotion mandatoryPiecePromotion moveRepetitionIllegal \
         mustCapture mustDrop nFoldValueAbsolute oppositeCastling perpetualCheckIllegal \
         pieceDemotion pieceDrops piecePromotionOnCapture promotionZonePawnDrops seirawanGating \
         shogiPawnDropMateIllegal sittuyinPromotion sittuyinRookDrop stalematePieceCount",
    ),
    (
        Form::Number,
        "castlingRank dropNoDoubledCount extinctionOpponentPieceCount extinctionPieceCount \
         flagPieceCount maxRank nFoldRule nMoveRule soldierPromotionRank",
    ),
    (
        Form::File,
        "castlingKingFile castlingKingsideFile castlingQueensideFile castlingRookKingsideFile \
         castlingRookQueensideFile maxFile",
    ),
    (Form::Result, "checkmateValue extinctionValue nFoldValue stalemateValue"),
    (Form::Word, "chasingRule countingRule materialCounting"),
    (Form::Text, "castlingWins startFen"),
    (
        Form::Types,
        "castlingKingPiece castlingRookPieces dropNoDoubled enPassantTypes extinctionPieceTypes \
         flagPiece mustDropType nMoveRuleTypes promotionPawnTypes promotionPieceTypes",
    ),
    (
        Form::Region,
        "diagonalLines doubleStepRegion dropRegion enPassantRegion flagRegion promotionRegion",
    ),
];

pub const WORDS: [(&str, &[&str]); 3] = [
    ("chasingRule", &["axf", "none"]),
    ("countingRule", &["makruk", "cambodian", "asean", "none"]),
    ("materialCounting", &["janggi", "unweighted", "whitedrawodds", "blackdrawodds", "none"]),
];

/// The flags that each side has for itself, and the names that set them.
pub const SIDED_FLAGS: [(&str, [&str; 2]); 2] = [
    ("pass", ["passWhite", "passBlack"]),
    ("passOnStalemate", ["passOnStalemateWhite", "passOnStalemateBlack"]),
];

/// The regions that must be set for each side, and the lists that cannot be.
pub const ONLY_FOR_EACH: [&str; 3] = ["doubleStepRegion", "dropRegion", "promotionRegion"];
pub const ONLY_FOR_BOTH: [&str; 4] =
    ["diagonalLines", "dropNoDoubled", "extinctionPieceTypes", "mustDropType"];
/// The options that take one type of piece, and not a list.
pub const ONE_PIECE: [&str; 4] =
    ["castlingKingPiece", "dropNoDoubled", "flagPiece", "mustDropType"];
/// The options in which `*` stands for any piece.
pub const ANY_PIECE: [&str; 3] = ["extinctionPieceTypes", "flagPiece", "mustDropType"];

/// Every option that we read, with its form.
pub fn options() -> impl Iterator<Item = (Form, &'static str)> {
    OPTIONS.into_iter().flat_map(|(form, keys)| keys.split_whitespace().map(move |key| (form, key)))
}

/// Other names for options, each with the name that it stands for. The option's own name wins
/// over them.
pub const ALIASES: [(&str, &str); 8] = [
    ("whiteFlag", "flagRegionWhite"),
    ("blackFlag", "flagRegionBlack"),
    ("whiteDropRegion", "dropRegionWhite"),
    ("blackDropRegion", "dropRegionBlack"),
    ("castlingRookPiece", "castlingRookPieces"),
    ("pawnTypes", "promotionPawnTypes"),
    ("pawnTypes", "enPassantTypes"),
    ("pawnTypes", "nMoveRuleTypes"),
];

/// These concern only how a GUI draws the game.
pub const DISPLAY: [&str; 3] = ["pieceToCharTable", "pocketSize", "variantTemplate"];

/// The options for rules that we lack, without any side at their end.
pub const LACKING: &str = "\
    adjudicateFullBoard blastImmuneTypes collinearN connectDiagonal \
    connectHorizontal connectN connectNxN connectPieceTypes connectRegion1 connectRegion2 \
    connectValue connectVertical dropOnTop enclosingDrop enclosingDropStart flipEnclosedPieces \
    mutuallyImmuneTypes petrifyBlastPieces petrifyOnCaptureTypes shatarMateRule tripleStepRegion \
    twoBoards wallOrMove wallingRegion wallingRule";
