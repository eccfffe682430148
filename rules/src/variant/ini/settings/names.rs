//! The vocabulary of a `variants.ini`: its types of piece and its options.
//!
//! Options for rules that we lack are listed too, so that a section which uses one is told so, and
//! not that it has misspelled something.

/// The types with moves of their own, in the order in which a section gives them their letters.
pub const TYPES: [(&str, &str); 35] = [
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
const OPTIONS: [(Form, &str); 7] = [
    (
        Form::Flag,
        "blastOnCapture capturesToHand castling checkCounting checking chess960 doubleStep \
         dropChecks dropLoop dupleCheck extinctionClaim extinctionPseudoRoyal firstRankPawnDrops \
         flagMove flagPieceBlockedWin flagPieceSafe immobilityIllegal mandatoryPawnPromotion \
         mandatoryPiecePromotion mustCapture pieceDrops promotionZonePawnDrops stalematePieceCount",
    ),
    (
        Form::Number,
        "castlingRank dropNoDoubledCount extinctionOpponentPieceCount extinctionPieceCount \
         flagPieceCount maxRank nFoldRule nMoveRule",
    ),
    (
        Form::File,
        "castlingKingFile castlingKingsideFile castlingQueensideFile castlingRookKingsideFile \
         castlingRookQueensideFile maxFile",
    ),
    (Form::Result, "checkmateValue extinctionValue nFoldValue stalemateValue"),
    (Form::Text, "startFen"),
    (
        Form::Types,
        "castlingKingPiece castlingRookPieces dropNoDoubled enPassantTypes extinctionPieceTypes \
         flagPiece nMoveRuleTypes promotionPawnTypes promotionPieceTypes",
    ),
    (Form::Region, "doubleStepRegion dropRegion enPassantRegion flagRegion promotionRegion"),
];

/// The regions that must be set for each side, and the lists that cannot be.
pub const ONLY_FOR_EACH: [&str; 3] = ["doubleStepRegion", "dropRegion", "promotionRegion"];
pub const ONLY_FOR_BOTH: [&str; 2] = ["dropNoDoubled", "extinctionPieceTypes"];
/// The options that take one type of piece, and not a list.
pub const ONE_PIECE: [&str; 3] = ["castlingKingPiece", "dropNoDoubled", "flagPiece"];
/// The options in which `*` stands for any piece.
pub const ANY_PIECE: [&str; 2] = ["extinctionPieceTypes", "flagPiece"];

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
    adjudicateFullBoard bikjangRule blastImmuneTypes cambodianMoves castlingDroppedPiece \
    castlingWins chasingRule collinearN connectDiagonal connectHorizontal connectN connectNxN \
    connectPieceTypes connectRegion1 connectRegion2 connectValue connectVertical countingRule \
    diagonalLines dropOnTop dropOppositeColoredBishop dropPromoted enclosingDrop \
    enclosingDropStart flipEnclosedPieces flyingGeneral gating janggiCannon makpongRule \
    materialCounting moveRepetitionIllegal mustDrop mustDropType mutuallyImmuneTypes \
    nFoldValueAbsolute oppositeCastling pass passOnStalemate perpetualCheckIllegal \
    petrifyBlastPieces petrifyOnCaptureTypes pieceDemotion piecePromotionOnCapture \
    seirawanGating shatarMateRule shogiPawnDropMateIllegal sittuyinPromotion sittuyinRookDrop \
    soldierPromotionRank tripleStepRegion twoBoards wallOrMove wallingRegion wallingRule";
