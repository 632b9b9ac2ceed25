//! The lesson content. Wins and losses are computed by the game rules, so a lesson cannot contradict them.

use crate::board::{self, Rules, Size};
use crate::checkers;
use crate::game::{Game, Outcome};
use crate::games::{AnyGame, AnyMove};
use crate::tui::progress::LessonTopic;

const BOARD_SIZE: Size = Size::new(5).unwrap();

/// A one-move exercise. Each text must fit below the board at the minimum window size.
#[derive(Debug)]
pub struct LessonStep {
    start_position: StartPosition,
    pub prompt: &'static str,
    criterion: SuccessCriterion,
    pub success_text: &'static str,
    pub failure_text: &'static str,
}

#[derive(Debug)]
enum StartPosition {
    /// The non-empty rows from top to bottom, separated by spaces. X is to move.
    Rows(&'static str),
    Fen(&'static str),
}

#[derive(Debug)]
enum SuccessCriterion {
    ImmediateWin,
    /// The opponent has no immediate win after the move.
    NoImmediateLoss,
    /// The move starts one of these space-separated move sequences, whose remainder is then displayed.
    FirstMoveOf(&'static [&'static str]),
}

impl LessonStep {
    pub fn build_game(&self) -> Option<AnyGame> {
        Some(match self.start_position {
            StartPosition::Fen(fen) => AnyGame::Checkers(checkers::Game::new(fen.parse().ok()?)),
            StartPosition::Rows(rows) => {
                let empty_rows = std::iter::repeat_n(".....", BOARD_SIZE.get() as usize - rows.split(' ').count());
                let lines = empty_rows.chain(rows.split(' ')).enumerate();
                AnyGame::Four(board::Game::from_diagram(Rules::Super(BOARD_SIZE), lines).ok()?)
            }
        })
    }

    /// Returns the first legal move in `game` that satisfies the criterion.
    pub fn find_solution(&self, game: &AnyGame) -> Option<AnyMove> {
        game.generate_legal_moves()?
            .into_iter()
            .find(|&mv| game.with_move(mv).is_some_and(|next| self.find_continuation(&next).is_some()))
    }

    /// Returns the moves to display after the last move of `game`, or `None` if that move fails the criterion.
    pub fn find_continuation(&self, game: &AnyGame) -> Option<Vec<AnyMove>> {
        match self.criterion {
            SuccessCriterion::ImmediateWin => matches!(game.outcome(), Some(Outcome::Win(_))).then(Vec::new),
            SuccessCriterion::NoImmediateLoss => game.find_winning_move().is_none().then(Vec::new),
            SuccessCriterion::FirstMoveOf(lines) => {
                let last_move = game.last_move()?.to_string();
                let line = lines.iter().find(|line| line.split(' ').next() == Some(&last_move))?;
                let mut game = game.clone();
                line.split(' ').skip(1).map(|mv| game.play_text(mv).ok()).collect()
            }
        }
    }
}

pub fn get_title(topic: LessonTopic) -> &'static str {
    match topic {
        LessonTopic::Drop => "Drop",
        LessonTopic::Flip => "Flip",
        LessonTopic::Rot => "Rot",
        LessonTopic::MoverWins => "The mover wins",
        LessonTopic::Defense => "Beware of the rot",
        LessonTopic::Captures => "Checkers: captures",
        LessonTopic::Jumps => "Checkers: jumping on",
        LessonTopic::Kings => "Checkers: kings",
    }
}

pub fn get_steps(topic: LessonTopic) -> &'static [LessonStep] {
    match topic {
        LessonTopic::Drop => DROP_STEPS,
        LessonTopic::Flip => FLIP_STEPS,
        LessonTopic::Rot => ROT_STEPS,
        LessonTopic::MoverWins => MOVER_WINS_STEPS,
        LessonTopic::Defense => DEFENSE_STEPS,
        LessonTopic::Captures => CAPTURE_STEPS,
        LessonTopic::Jumps => JUMP_STEPS,
        LessonTopic::Kings => KING_STEPS,
    }
}

const DROP_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Rows("OO... XXX.O"),
        prompt: "Four in a line wins. Click a column or press its digit to drop your X there.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Four across. A line may also run upwards or diagonally.",
        failure_text: "Your three on the floor need a fourth beside them.",
    },
    LessonStep {
        start_position: StartPosition::Rows("...X. ...O. .XOX. XOOXO"),
        prompt: "A checker falls as far as it can. Make a diagonal line.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Four on the diagonal.",
        failure_text: "Follow the diagonal up from the left corner to its gap.",
    },
    LessonStep {
        start_position: StartPosition::Rows("...O. ..XO. .XXO."),
        prompt: "O has three in a line. Stop the fourth.",
        criterion: SuccessCriterion::NoImmediateLoss,
        success_text: "Blocked. So far it is ordinary Connect Four. Now come the two new moves.",
        failure_text: "Drop on top of O's three.",
    },
];

const FLIP_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Rows(".XX.O XOOXO"),
        prompt: "Instead of dropping you may flip the board upside down. Press f, and watch each column.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Each column was reversed where it stands, so its top checker is now on the floor.",
        failure_text: "Look at the top checker of each column, then press f.",
    },
    LessonStep {
        start_position: StartPosition::Rows("....X O...O OXXXO"),
        prompt: "Your three are hemmed in. Win anyway. Tab shows what a move would do before you make it.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Four alike on top of neighbouring columns are a line after a flip.",
        failure_text: "Which move brings the X on the right down to the floor?",
    },
];

const ROT_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Rows("O.... XX.XX OO.OX"),
        prompt: "Rot turns the board a quarter clockwise, and the checkers fall. Press r, and watch your row.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Each row became a column, and its gaps closed. So four in a row with gaps is a win.",
        failure_text: "Your second row has four, with a gap. Press r to close it.",
    },
    LessonStep {
        start_position: StartPosition::Rows("..X.. ..X.. ..OOX ..OOX"),
        prompt: "Win in one move. Look at the rightmost checker of each row.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "After a rot, the rightmost checker of each row lies on the floor.",
        failure_text: "Picture all the checkers sliding to the right wall.",
    },
];

const MOVER_WINS_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Rows("...O. O.OX. XOXX."),
        prompt: "Whoever makes a line wins, whatever its colour. Win with O's checkers.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "The line is O's, but you made it, so you win.",
        failure_text: "O is on top of four neighbouring columns.",
    },
    LessonStep {
        start_position: StartPosition::Rows("XX..X OO.OO"),
        prompt: "O threatens to drop into the gap. You could block, but you can do better.",
        criterion: SuccessCriterion::ImmediateWin,
        success_text: "Four in a row with a gap is a gift to whoever moves next.",
        failure_text: "Which move closes the gaps in a row?",
    },
];

const DEFENSE_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Rows("X.... X.... O.... OXOOX"),
        prompt: "Your own checkers can lose you the game. Make any move after which O cannot win by rot.",
        criterion: SuccessCriterion::NoImmediateLoss,
        success_text: "Safe. An X in the second row would have made X the rightmost of four rows.",
        failure_text: "That made X the rightmost checker of four rows.",
    },
    LessonStep {
        start_position: StartPosition::Rows("X.... X.... O..X. XOOO."),
        prompt: "O threatens to drop, and the plain block loses to a rot. Find another defence.",
        criterion: SuccessCriterion::NoImmediateLoss,
        success_text: "A flip or a rot can defend too, since it breaks up the other side's three.",
        failure_text: "No drop will do. Try turning the board yourself.",
    },
];

const CAPTURE_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Fen("B:W14,21,30:B9,12"),
        prompt: "If you can jump a piece, you must. Click your man, then the empty square behind Red's.",
        criterion: SuccessCriterion::FirstMoveOf(&["9x18"]),
        success_text: "Captured. No other move was allowed.",
        failure_text: "A capture is compulsory.",
    },
    LessonStep {
        start_position: StartPosition::Fen("B:W17,19,32:B3,7,11"),
        prompt: "Red must capture too. Give up one man, so that you take two.",
        criterion: SuccessCriterion::FirstMoveOf(&["11-15 19x10 7x14x21"]),
        success_text: "Red had to jump, and landed where you could take two.",
        failure_text: "Offer a man so that Red's jump ends in front of your others.",
    },
];

const JUMP_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Fen("B:W14,15,23,32:B4,10"),
        prompt: "A piece jumps on while it can. You may choose among captures: take two men.",
        criterion: SuccessCriterion::FirstMoveOf(&["10x19x26"]),
        success_text: "Both jumps were one move.",
        failure_text: "That is legal, but takes only one. The other way goes on.",
    },
    LessonStep {
        start_position: StartPosition::Fen("B:W6,14,15,23:B1,4"),
        prompt: "The route may fork on the way. Take three men.",
        criterion: SuccessCriterion::FirstMoveOf(&["1x10x19x26"]),
        success_text: "Three in one move. The longest capture is not compulsory, only usually best.",
        failure_text: "That route ends after two. Turn the other way after the first jump.",
    },
];

const KING_STEPS: &[LessonStep] = &[
    LessonStep {
        start_position: StartPosition::Fen("B:W20,21:B3,26"),
        prompt: "A man that reaches the far row is crowned. Make a king.",
        criterion: SuccessCriterion::FirstMoveOf(&["26-30", "26-31"]),
        success_text: "Crowned. That ends the move, even in the middle of a capture.",
        failure_text: "That man has far to go. The other needs only one step.",
    },
    LessonStep {
        start_position: StartPosition::Fen("B:W6,15,23:B4,K19"),
        prompt: "A king steps and jumps backwards too. Take two men.",
        criterion: SuccessCriterion::FirstMoveOf(&["19x10x1"]),
        success_text: "A man could only have jumped forwards.",
        failure_text: "Forwards there is only one. Look behind the king.",
    },
];
