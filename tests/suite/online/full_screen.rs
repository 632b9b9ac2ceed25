//! Tests `join` and hosting from the menu, using the binary in a pseudo-terminal.

use std::assert_matches;
use std::net::SocketAddr;
use std::time::Duration;

use super_connect_four::game::Side;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{ErrorCode, Presence, Request, RoomPhase};

use super::client::TestClient;
use super::server_process::ServerProcess;
use super::{TestServer, build_chat_request, build_move_request, build_quick_request};
use crate::full_screen::{
    click_column, generate_complete_game, get_data_directory, read_finished_games, start_app, wait_for_checkers,
};
use crate::support::terminal::Terminal;
use crate::support::{TestDirectory, capture_stdout, wait_until};

fn join_server(home: &TestDirectory, name: &str, server: SocketAddr) -> Terminal {
    let mut terminal = start_app(home, &format!("join {name}@{server}"));
    terminal.wait_for_text("Quick match");
    terminal
}

/// Joins `server` as `ann` from an empty home directory.
fn join_with_new_home(server: &TestServer) -> (TestDirectory, Terminal) {
    let home = TestDirectory::new();
    let terminal = join_server(&home, "ann", server.address);
    (home, terminal)
}

/// Waits for `label`, and returns the word that follows it.
fn read_word_after(terminal: &mut Terminal, label: &str) -> String {
    terminal.wait_for_text(label);
    terminal.screen().contents().split_once(label).unwrap().1.split_whitespace().next().unwrap().to_owned()
}

/// Waits for a game to start, and returns `players` in turn order.
fn sort_by_turn_order(mut players: [Terminal; 2]) -> [Terminal; 2] {
    players.iter_mut().for_each(|player| player.wait_for_text(" to move"));
    players.sort_by_key(|player| !player.screen().contents().contains("your turn"));
    players
}

fn play_turn(player: &mut Terminal, make_move: impl FnOnce(&mut Terminal)) {
    player.wait_for_text("your turn");
    make_move(player);
    player.wait_until("the turn to pass", |screen| !screen.contents().contains("your turn"));
}

/// Starts a 5x5 quick match, and returns the scripted opponent, which drops in column 4 if it moves first.
fn start_quick_match(terminal: &mut Terminal, server: SocketAddr) -> TestClient {
    terminal.send_keys_and_wait("5\r", "Waiting for an opponent");
    let mut opponent = TestClient::connect_guest(server, "bob");
    opponent.assert_accepted(build_quick_request("5"));
    opponent.assert_accepted(Request::Ready);
    opponent.wait_until(|room| room.phase == RoomPhase::Playing);
    if opponent.room().you == Some(Side::First) {
        opponent.assert_accepted(build_move_request(0, "4"));
    }
    terminal.wait_for_text("your turn");
    opponent
}

fn wait_for_turn(opponent: &mut TestClient) {
    opponent.wait_until(|room| room.you == Some(Side::BOTH[room.moves.len() % 2]));
}

fn play_opponent_move(opponent: &mut TestClient, column: &str) {
    wait_for_turn(opponent);
    opponent.assert_accepted(build_move_request(opponent.room().moves.len(), column));
}

#[test]
fn quick_match_between_two_clients_supports_mouse_chat_save_and_rematch() {
    let server = TestServer::start();
    let homes = [TestDirectory::new(), TestDirectory::new()];
    let mut players =
        [("ann", &homes[0]), ("bob", &homes[1])].map(|(name, home)| join_server(home, name, server.address));
    players.iter_mut().for_each(|player| player.click_text("Quick match"));
    let mut players = sort_by_turn_order(players);
    players[1].send_keys_and_wait("0", "It is not your turn.");
    players[1].click_text("Press t to chat");
    players[1].send_keys_and_wait("good l", "good l");
    play_turn(&mut players[0], |player| click_column(player, 0));
    players[1].wait_for_text("your turn");
    players[1].send_keys("uck 界\r");
    players[0].wait_for_text(": good luck 界");
    assert!(["Hint", "Undo"].iter().all(|word| !players[0].screen().contents().contains(word)));
    for (ply, column) in (1..).zip([0, 1, 1, 2, 2, 3]) {
        play_turn(&mut players[ply % 2], |player| click_column(player, column));
    }
    for (player, result) in players.iter_mut().zip(["You won!", "You lost."]) {
        player.wait_for_text(result);
        wait_for_checkers(player, "OOO... XXXX..");
        player.send_keys_and_wait("s\r", "Saved to game.txt");
    }
    assert_eq!(capture_stdout(&mut homes[0].create_command("check game.txt"), ""), "1 game, 0 refused\n");
    players[0].click_text("Rematch");
    players[1].wait_for_text("wants a rematch");
    players[1].send_keys("n");
    let [mut first, mut second] = sort_by_turn_order(players);
    wait_for_checkers(&mut first, "");
    first.send_keys("o");
    second.wait_for_text("offers a draw");
    second.send_keys("y");
    first.wait_for_text("A draw was agreed.");
    wait_until("both games in both libraries", || homes.iter().all(|home| read_finished_games(home).len() == 2));
}

#[test]
fn hosted_checkers_game_is_joined_by_invitation_and_closes_when_host_stops() {
    let homes = [TestDirectory::new(), TestDirectory::new()];
    let mut host = start_app(&homes[0], "play");
    host.send_keys_and_wait("oh", "[This computer only]");
    host.send_keys_and_wait("\t\x15ann\t\x150\r", "Others join with");
    let address: SocketAddr = read_word_after(&mut host, "super-connect-four join ").parse().unwrap();
    assert!(address.ip().is_loopback());
    host.click_text("Checkers");
    host.click_text("10+5");
    host.click_text("Private room");
    let code = read_word_after(&mut host, "Invitation code: ");

    let mut guest = start_app(&homes[1], "join");
    guest.send_keys_and_wait(&format!("a{address}\t\x15bob\r"), "Its key is now pinned");
    guest.send_keys_and_wait("cnonsense\r", "No room has that invitation code.");
    guest.send_keys(&format!("\x15\x1b[200~{code}\n\x1b[201~\r"));
    host.wait_for_text("10:00");
    let mut players = sort_by_turn_order([host, guest]);
    let (routes, ending) = generate_complete_game();
    for (ply, route) in routes.iter().enumerate() {
        play_turn(&mut players[ply % 2], |player| player.send_keys(&route.concat()));
    }
    let results = if ending.contains("Black") { ["You won!", "You lost."] } else { ["You lost.", "You won!"] };
    players.iter_mut().zip(results).for_each(|(player, result)| player.wait_for_text(result));
    players.sort_by_key(|player| !player.screen().contents().contains("online as ann"));
    for (quit_keys, cancel_keys) in [("q", "n"), ("\x03", "\r"), ("mb", "\x1b")] {
        players[0].send_keys_and_wait(quit_keys, "1 guest is connected");
        players[0].send_keys(cancel_keys);
        players[0].wait_until("the dialog to close", |screen| !screen.contents().contains("Stop it?"));
    }
    players[0].send_keys_and_wait("by", "Host a game");
    players[1].wait_for_text("The host has stopped the server.");
    players[1].send_keys_and_wait("m", "Quick match");
    players[1].wait_for_text("The host has stopped the server.");
}

#[test]
fn client_reconnects_after_server_restart_and_resumes_after_kill() {
    let (home, data) = (TestDirectory::new(), TestDirectory::new());
    let server = ServerProcess::start(&data.join(""));
    let mut terminal = join_server(&home, "ann", server.address);
    let address = server.address;
    let mut opponent = start_quick_match(&mut terminal, address);
    drop(server);
    terminal.wait_for_text("Reconnecting");
    terminal.send_keys("2");

    let mut restart_command = std::process::Command::new(crate::support::BINARY_PATH);
    restart_command.args(["serve", "--listen", &address.to_string(), "--data"]).arg(data.join(""));
    let _server = ServerProcess::spawn(restart_command.stderr(std::process::Stdio::null()));
    opponent = opponent.reconnect(address);
    opponent.wait_until(|room| room.moves.iter().any(|mv| &**mv == "2"));
    drop(terminal);
    play_opponent_move(&mut opponent, "0");
    opponent.assert_accepted(build_chat_request("still there?"));

    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("r", "Your online game at 127.0.0.1");
    terminal.send_keys_and_wait("\r", "your turn");
    ["bob: still there?", "ann (you)", "online as ann"].iter().for_each(|text| terminal.wait_for_text(text));
}

#[test]
fn game_ending_while_player_is_in_lobby_is_archived_once() {
    let server = TestServer::start();
    let (home, mut terminal) = join_with_new_home(&server);
    let mut opponent = start_quick_match(&mut terminal, server.address);
    play_turn(&mut terminal, |terminal| terminal.send_keys("2"));
    terminal.send_keys_and_wait("m", "Your game continues");
    // The notice appears before the server receives `leave`, and leaving a finished game would release the seat.
    opponent.wait_until(|room| room.players.iter().flatten().any(|player| player.presence == Presence::Away));
    opponent.assert_accepted(Request::Resign);
    terminal.wait_for_text("is in your library. bob resigned.");
    terminal.send_keys_and_wait("r", "You won!");
    terminal.send_keys_and_wait("m", "Quick match");
    terminal.send_keys_and_wait("b", "Host a game");
    terminal.send_keys_and_wait("bl", "1 game ");
    terminal.send_keys("\x03");
    assert!(terminal.wait_for_exit().success());
    opponent.assert_accepted(Request::Record);
    assert_eq!(read_finished_games(&home), [opponent.find_last_record()]);
}

#[test]
fn notes_on_online_game_are_saved_to_its_library_entry() {
    let server = TestServer::start();
    let (home, mut terminal) = join_with_new_home(&server);
    let mut opponent = start_quick_match(&mut terminal, server.address);
    play_turn(&mut terminal, |terminal| terminal.send_keys("2"));
    wait_for_turn(&mut opponent);
    opponent.assert_accepted(Request::Resign);
    terminal.wait_for_text("You won!");
    terminal.send_keys_and_wait("vtFirst\r", " 2*");
    terminal.send_keys_and_wait("\x1b", "Press t to chat");
    terminal.send_keys("vt second\x03");
    assert!(terminal.wait_for_exit().success());
    let games = read_finished_games(&home);
    assert_matches!(&games[..], [game] if game.contains("First second") && game.contains(": bob"));
}

#[test]
fn game_ending_after_client_is_killed_is_archived_from_closed_room() {
    let limits = ServerLimits { seat_timeout: Duration::ZERO, ..ServerLimits::default() };
    let server = TestServer::with_limits(limits);
    let (home, mut terminal) = join_with_new_home(&server);
    let mut opponent = start_quick_match(&mut terminal, server.address);
    play_turn(&mut terminal, |terminal| terminal.send_keys("2"));
    // The client displays a move before the server receives it.
    wait_for_turn(&mut opponent);
    wait_until("the pending game marker", || {
        get_data_directory(&home).join("pending_games").read_dir().is_ok_and(|markers| markers.count() == 1)
    });
    drop(terminal);
    opponent.wait_until(|room| room.players.iter().flatten().any(|player| player.presence == Presence::Away));
    play_opponent_move(&mut opponent, "0");
    opponent.assert_accepted(Request::Resign);
    opponent.wait_until(|room| room.players.iter().flatten().any(|player| player.presence == Presence::Gone));
    let room = opponent.room().room;
    [Request::Record, Request::Leave].into_iter().for_each(|request| opponent.assert_accepted(request));
    opponent.assert_rejected(Request::Watch { room }, ErrorCode::NotFound);
    TestClient::connect_guest(server.address, "ann").assert_rejected(Request::LastGame { room }, ErrorCode::NotFound);

    let mut terminal = join_server(&home, "ann", server.address);
    terminal.wait_for_text("is in your library. bob resigned.");
    terminal.send_keys("q");
    assert!(terminal.wait_for_exit().success());
    assert_eq!(read_finished_games(&home), [opponent.find_last_record()]);
}

#[test]
fn missed_win_in_online_game_is_offered_as_puzzle() {
    let server = TestServer::start();
    let (_home, mut terminal) = join_with_new_home(&server);
    let mut opponent = start_quick_match(&mut terminal, server.address);
    for column in ["4", "3", "3"] {
        play_turn(&mut terminal, |terminal| terminal.send_keys("0"));
        play_opponent_move(&mut opponent, column);
    }
    play_turn(&mut terminal, |terminal| terminal.send_keys("4"));
    terminal.send_keys("zy");
    terminal.click_text("Mistakes");
    terminal.wait_for_text("You played 4, and let");
    terminal.send_keys_and_wait("0", "Right!");
    terminal.send_keys_and_wait("m", "ann resigned.");
}

#[test]
fn opponent_disconnect_enables_win_claim_after_countdown() {
    let limits = ServerLimits { absence_timeout: Duration::from_secs(2), ..ServerLimits::default() };
    let server = TestServer::with_limits(limits);
    let (_home, mut terminal) = join_with_new_home(&server);
    drop(start_quick_match(&mut terminal, server.address));
    terminal.wait_for_text("You may claim the win");
    terminal.click_text("Claim the win");
    terminal.wait_for_text("left the game.");
}

#[test]
fn spectator_receives_moves_and_newer_connection_replaces_player() {
    let server = TestServer::start();
    let homes = [TestDirectory::new(), TestDirectory::new()];
    let mut player = join_server(&homes[0], "ann", server.address);
    let _opponent = start_quick_match(&mut player, server.address);
    let mut spectator = join_server(&homes[1], "eve", server.address);
    spectator.click_text("Watch");
    spectator.click_text("Super Connect Four 5x5");
    player.wait_for_text("1 watching");
    player.send_keys("1");
    spectator.wait_until("the move", |screen| ["X 1", "O 1"].iter().any(|mv| screen.contents().contains(mv)));
    spectator.send_keys_and_wait("2", "You cannot move now.");

    let mut second_terminal = join_server(&homes[0], "ann", server.address);
    second_terminal.send_keys_and_wait("r", "ann (you)");
    player.wait_for_text("A newer connection has taken your seat.");
    second_terminal.send_keys("zy");
    spectator.wait_for_text(" resigned.");
}

#[test]
fn player_waiting_for_quick_match_can_switch_to_computer_opponent() {
    let server = TestServer::start();
    let (_home, mut terminal) = join_with_new_home(&server);
    terminal.send_keys_and_wait("5\r", "Waiting for an opponent");
    terminal.click_text("Play the computer instead");
    terminal.click_text("medium");
    terminal.wait_for_text("Computer (medium)");
    terminal.wait_for_text("your turn");
    terminal.send_keys_and_wait("zy", "ann resigned.");
    terminal.send_keys_and_wait("m", "Quick match");
    terminal.send_keys_and_wait("v5", "Computer (best)");
}

#[test]
fn alerts_disabled_in_lobby_stay_disabled_after_restart() {
    let server = TestServer::start();
    let (home, mut terminal) = join_with_new_home(&server);
    terminal.send_keys_and_wait("a", "Alerts: off");
    terminal.send_keys("q");
    assert!(terminal.wait_for_exit().success());
    join_server(&home, "ann", server.address).wait_for_text("Alerts: off");
}

#[test]
fn server_with_changed_key_is_rejected_with_message() {
    let server = TestServer::start();
    let (_home, mut terminal) = join_with_new_home(&server);
    terminal.send_keys_and_wait("b", &format!("Last server: {}", server.address));
    let address = server.address;
    let data = TestDirectory::new();
    drop(server);
    let settings = super::ServerSettings {
        listen_address: address,
        data_directory: data.join("data"),
        limits: ServerLimits::default(),
    };
    let _rekeyed_server = super::Server::start(settings, None).unwrap();
    terminal.send_keys_and_wait("l", "has changed");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn server_hosted_on_local_network_is_discovered_from_menu() {
    super::namespaces::run_isolated(|| {
        let homes = [TestDirectory::new(), TestDirectory::new()];
        let mut host = start_app(&homes[0], "play");
        host.send_keys_and_wait("ohl\r", "join 192.0.2.1:2323");
        let mut guest_command = crate::full_screen::create_command(&homes[1], "join");
        guest_command.get_argv_mut().splice(..0, ["ip", "netns", "exec", "other"].map(Into::into));
        let mut guest = crate::full_screen::spawn_app(guest_command);
        // A server that has just started may not respond to the first query.
        wait_until("the server to be discovered", || {
            guest.send_keys_and_wait("f", "Searching");
            guest.wait_until("the end of the search", |screen| !screen.contents().contains("Searching"));
            !guest.screen().contents().contains("No server")
        });
        guest.click_text("at 192.0.2.1:2323");
        guest.wait_for_text("Quick match");
        [&mut host, &mut guest].into_iter().for_each(|player| player.send_keys("s"));
        sort_by_turn_order([host, guest]);
    });
}
