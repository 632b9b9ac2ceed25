//! Tests of move verdicts and their text.

use super_connect_four::analysis::ReviewedMove;
use super_connect_four::board::{Move, Rules};
use super_connect_four::engine::Assessment::{self, Estimate, Proved};
use super_connect_four::engine::{ScoredMove, Value};
use super_connect_four::game::Side;
use super_connect_four::games::GameKind;

use crate::support::{TestDirectory, capture_stdout};

fn create_reviewed_move(played: Assessment, best: Assessment) -> ReviewedMove {
    let create_scored_move = |column, assessment| ScoredMove { mv: Move::Drop(column).into(), assessment };
    ReviewedMove { side: Side::First, played: create_scored_move(0, played), best: create_scored_move(1, best) }
}

#[test]
fn format_summary_counts_proved_distances_in_the_winners_moves() {
    let game = GameKind::Four(Rules::Classic).start();
    let loss = Proved(Value::Loss(2));
    let win = Proved(Value::Win(15));
    for (played, best, expected) in [
        (loss, Proved(Value::Loss(6)), "X 0: X was lost already. O wins in 1."),
        (loss, win, "X 0: a blunder (loses in 1); better was 1 (wins in 8)"),
        (loss, Estimate(20), "X 0: probably a blunder (loses in 1); 1 looks better"),
        (Estimate(10), Estimate(20), "X 0: probably good (+0.10)"),
        (Estimate(10), win, "X 0: not proved; 1 wins in 8."),
    ] {
        assert_eq!(create_reviewed_move(played, best).format_summary(&game, "X 0", "1"), expected);
    }
}

#[test]
fn format_explanation_never_compares_estimate_with_proved_value() {
    let (win, draw, loss) = (Proved(Value::Win(9)), Proved(Value::Draw), Proved(Value::Loss(4)));
    for (played, best, expected) in [
        (draw, win, "mistake: draws; better was 1 (wins in 9)"),
        (loss, draw, "blunder: loses in 4; better was 1 (draws)"),
        (Estimate(0), Estimate(81), "mistake: +0.00; better was 1 (+0.81) (opinion)"),
        (Estimate(5), Estimate(5), "best: +0.05 (opinion)"),
        (draw, Estimate(81), "unclear: draws"),
        (Estimate(-90), draw, "unclear: not proved; 1 draws"),
        (Estimate(40), win, "unclear: not proved; 1 wins in 9"),
        (win, Estimate(20), "good: wins in 9"),
        (Estimate(20), loss, "good: every move loses"),
        (loss, Estimate(20), "blunder: loses in 4; 1 looks better (opinion)"),
        (loss, Estimate(-400), "good: loses in 4 (opinion)"),
    ] {
        let reviewed = create_reviewed_move(played, best);
        assert_eq!(format!("{}: {}", reviewed.compute_verdict(), reviewed.format_explanation()), expected);
    }
}

#[test]
fn review_on_size_6_proves_every_verdict_and_rates_drawing_moves_best() {
    let moves = "2 4 flip rot 3 3 1 3 0 rot 4 2 3 3 5 5 2 5 4 1 4 5 4";
    let directory = TestDirectory::with_file("game.txt", format!("format: 1\ngame: 6\nmoves: {moves}\n"));
    let stdout = capture_stdout(&mut directory.create_command("review game.txt"), "");
    assert!(!stdout.contains("opinion") && !stdout.contains("unclear"), "{stdout}");
    assert!(stdout.lines().take(5).all(|line| line.ends_with("best     draws")), "{stdout}");
}
