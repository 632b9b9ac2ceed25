//! Fuzzes the parser of `--board` files.

use crate::assertions::assert_plain_line;
use crate::board::{Game, Rules, Size};
use crate::text::decode;

pub fn fuzz_board_file(bytes: &[u8]) {
    let text = decode(bytes).text;
    let sizes = [1, 2, 4, 5, 11].into_iter().filter_map(Size::new).chain([Size::MAX]);
    for rules in sizes.map(Rules::Super).chain([Rules::Classic]) {
        let parse_diagram = |text: &str| Game::from_diagram(rules, (1..).zip(text.lines()));
        match parse_diagram(&text) {
            Ok(game) => assert_eq!(parse_diagram(&game.board().to_string()).unwrap().board(), game.board()),
            Err(error) => {
                assert_plain_line(&error.to_string());
                assert!((1..=text.split('\n').count()).contains(&error.line_number), "{error}");
            }
        }
    }
}
