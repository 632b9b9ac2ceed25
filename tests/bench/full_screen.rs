//! Measures the latency from an input event to the encoded frame at 200x60, and the binary's CPU time while idle.
//!
//! Run it with `cargo bench --bench full_screen`.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crossterm::event::{Event as TerminalEvent, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use super_connect_four::engine::{Level, Settings};
use super_connect_four::game::Game;
use super_connect_four::games::{AnyGame, GameKind};
use super_connect_four::session::{Conclusion, Session};
use super_connect_four::tui::{
    App, Charset, ColorDepth, Effect, EngineQuery, EngineTask, EngineThread, Event, InitialScreen, Renderer,
    StorageCommand, Theme,
};

const WINDOW_SIZE: (u16, u16) = (200, 60);
const GAMES: [&str; 11] = ["1", "4", "7", "10", "18", "26", "50", "1000", "2147483647", "classic", "checkers"];
const INPUT_COUNT: usize = 1000;
/// The delay from a frame to the next input, in a game and on the study board.
const GAME_INPUT_DELAY: Duration = Duration::from_millis(1);
const STUDY_INPUT_DELAY: Duration = Duration::from_millis(3);
const TARGET_LATENCY: Duration = Duration::from_millis(5);

fn main() {
    println!(
        "Input to finished frame at {}x{}, in ms; the target is {}",
        WINDOW_SIZE.0,
        WINDOW_SIZE.1,
        TARGET_LATENCY.as_millis()
    );
    println!("{:>10}  {:^23}  {:^23}  {:^23}", "", "engine idle", "engine thinking", "study board");
    println!("{:>10}{}", "game", "   median    99%   worst ".repeat(3));
    let mut miss_count = 0;
    for game in GAMES {
        print!("{game:>10}");
        let measure_during_search = |kind| {
            let _engine = start_background_search();
            measure_play(kind)
        };
        for measure in [measure_play, measure_during_search, measure_study] {
            let mut latencies = measure(game.parse().unwrap());
            latencies.sort();
            let [median, p99, max] = [50, 99, 100].map(|percent| latencies[(latencies.len() - 1) * percent / 100]);
            print!("  {:7.2}{:7.2}{:8.2} ", to_millis(median), to_millis(p99), to_millis(max));
            miss_count += usize::from(p99 > TARGET_LATENCY);
        }
        println!();
    }
    println!("{miss_count} of {} miss the target at the 99th percentile", 3 * GAMES.len());
    #[cfg(target_os = "linux")]
    println!("Processor time in 3 idle seconds: {} ns", measure_idle_cpu_time().as_nanos());
}

fn to_millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Starts a search that uses every core until the returned thread is dropped.
fn start_background_search() -> (EngineThread, Receiver<Event>) {
    let (sender, responses) = channel();
    let settings = Settings { move_time: Some(Duration::from_secs(3600)), ..Settings::default() };
    let mut engine = EngineThread::spawn(settings, move |response| _ = sender.send(response)).unwrap();
    let session = Session::new("9".parse::<GameKind>().unwrap().start());
    let query = EngineQuery { id: 0, task: EngineTask::Move(Level::Best), position: session.game().clone(), session };
    engine.set_query(Some(query));
    (engine, responses)
}

/// Generates a game in which about a third of the visible cells are occupied, or 40 plies of checkers.
fn generate_midgame(kind: GameKind, rng: &mut StdRng) -> Session {
    let mut game = kind.start();
    let columns = if let GameKind::Four(rules) = kind { rules.width().min(50) } else { 0 };
    for _ in 0..columns * columns / 3 {
        if game.play_text(&rng.random_range(0..columns).to_string()).is_ok() && game.outcome().is_some() {
            game.undo_move();
        }
    }
    while let AnyGame::Checkers(checkers) = &game
        && game.ply_count() < 40
        && game.outcome().is_none()
    {
        let moves = checkers.position().generate_legal_moves();
        game.play(moves[rng.random_range(0..moves.len())].into()).unwrap();
    }
    Session::new(game)
}

/// Measures the frame latency of moves, previews, mouse motion, undo and animations.
fn measure_play(kind: GameKind) -> Vec<Duration> {
    use KeyCode::*;
    let keys = [Left, Right, Tab, Tab, Enter, Enter, Enter, Char('f'), Char('r'), Char('u'), Char('u'), Char('>')];
    let mut rng = StdRng::seed_from_u64(1);
    let mut timer = FrameTimer::new(generate_midgame(kind, &mut rng));
    for _ in 0..INPUT_COUNT {
        // The thread sleeps until the input arrives, as in the real event loop, so wake-up latency is included.
        let arrival_time = Instant::now() + GAME_INPUT_DELAY;
        std::thread::sleep(GAME_INPUT_DELAY);
        let effects = timer.measure_frame(generate_input(&keys, &mut rng), arrival_time);
        if effects.iter().any(is_finished_game_autosave) {
            // Undo the final move, because the next arrow key would open the study board.
            timer.measure_frame(create_key_event(Char('u')), Instant::now());
        }
    }
    timer.finish()
}

fn is_finished_game_autosave(effect: &Effect) -> bool {
    matches!(effect, Effect::Storage(StorageCommand::Autosave(_, session, _)) if session.outcome().is_some())
}

/// Measures the frame latency of navigation, variations and engine responses during an analysis and a review.
fn measure_study(kind: GameKind) -> Vec<Duration> {
    use KeyCode::*;
    let keys = [Left, Left, Left, Right, Right, Down, Home, End, Enter, Char('w'), Char('x'), Char('u'), Char('r')];
    let mut rng = StdRng::seed_from_u64(1);
    let mut session = generate_midgame(kind, &mut rng);
    // This fails only if the game is already over.
    _ = session.conclude(Conclusion::Agreed);
    let (sender, responses) = channel();
    let send_event = move |response| _ = sender.send((response, Instant::now()));
    let mut engine = EngineThread::spawn(Settings::default(), send_event).unwrap();
    let mut timer = FrameTimer::new(session);
    let mut event = create_key_event(Char('v'));
    let mut arrival_time = Instant::now();
    let mut response_count = 0;
    for _ in 0..INPUT_COUNT {
        for effect in timer.measure_frame(event, arrival_time) {
            if let Effect::QueryEngine(query) = effect {
                engine.set_query(query);
            }
        }
        let ready_time = Instant::now();
        let response = responses.recv_timeout(STUDY_INPUT_DELAY).ok();
        response_count += usize::from(response.is_some());
        (event, arrival_time) = match response {
            // The real loop renders one frame for all queued responses, so queueing time is excluded.
            Some((response, send_time)) => (response, send_time.max(ready_time)),
            None => (generate_input(&keys, &mut rng), ready_time + STUDY_INPUT_DELAY),
        };
    }
    assert!(response_count > 0 && timer.contains_text("Mistake"), "expected an open study and an engine response");
    timer.finish()
}

fn create_key_event(code: KeyCode) -> Event {
    Event::Terminal(TerminalEvent::Key(code.into()))
}

/// Returns a random element of `keys`, or a mouse motion event.
fn generate_input(keys: &[KeyCode], rng: &mut StdRng) -> Event {
    if rng.random_bool(0.3) {
        let (column, row) = (rng.random_range(0..WINDOW_SIZE.0), rng.random_range(0..WINDOW_SIZE.1));
        let motion = MouseEvent { kind: MouseEventKind::Moved, column, row, modifiers: KeyModifiers::NONE };
        Event::Terminal(TerminalEvent::Mouse(motion))
    } else {
        create_key_event(keys[rng.random_range(0..keys.len())])
    }
}

struct FrameTimer {
    app: App,
    renderer: Renderer,
    now: Instant,
    latencies: Vec<Duration>,
    changed_frame_count: usize,
}

impl FrameTimer {
    fn new(session: Session) -> FrameTimer {
        let now = Instant::now();
        let mut app = App::new(Theme::new(ColorDepth::TrueColor, Charset::Unicode), WINDOW_SIZE, now);
        app.open_start_screen(InitialScreen::Game(Box::new(session)));
        FrameTimer { app, renderer: Renderer::default(), now, latencies: Vec::new(), changed_frame_count: 0 }
    }

    /// Handles `event`, records the time from `arrival_time` to the end of the frame, and returns the effects.
    fn measure_frame(&mut self, event: Event, arrival_time: Instant) -> Vec<Effect> {
        self.now += Duration::from_millis(60);
        let effects = self.app.handle_event(event, self.now);
        let frame = self.renderer.refresh(&self.app);
        self.latencies.push(arrival_time.elapsed());
        self.changed_frame_count += usize::from(!frame.is_empty());
        effects
    }

    fn contains_text(&self, text: &str) -> bool {
        Renderer::default().refresh(&self.app).contains(text)
    }

    fn finish(self) -> Vec<Duration> {
        assert!(self.changed_frame_count > INPUT_COUNT / 10, "too few inputs changed the screen");
        self.latencies
    }
}

/// Returns the CPU time that the binary uses during three idle seconds in a game, as reported by `schedstat`.
#[cfg(target_os = "linux")]
fn measure_idle_cpu_time() -> Duration {
    use std::io::Write;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    let home = tempfile::tempdir().unwrap();
    let pair = native_pty_system()
        .openpty(PtySize { cols: WINDOW_SIZE.0, rows: WINDOW_SIZE.1, ..PtySize::default() })
        .unwrap();
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_super-connect-four"));
    command.args(["play", "7", "--vs", "medium"]);
    command.env("XDG_DATA_HOME", home.path());
    command.env("XDG_CONFIG_HOME", home.path());
    command.env("TERM", "xterm-256color");
    let mut child = pair.slave.spawn_command(command).unwrap();
    let (mut output, mut input) = (pair.master.try_clone_reader().unwrap(), pair.master.take_writer().unwrap());
    std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));
    input.write_all(b"3").unwrap();
    let read_cpu_ns_after = |seconds| -> u64 {
        std::thread::sleep(Duration::from_secs(seconds));
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.process_id().unwrap())).unwrap();
        let counts = threads.map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        counts.map(|counts| counts.split(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    };
    let (before, after) = (read_cpu_ns_after(3), read_cpu_ns_after(3));
    assert!(before > 0 && child.try_wait().unwrap().is_none(), "the process is not running");
    input.write_all(b"q").unwrap();
    child.wait().unwrap();
    Duration::from_nanos(after - before)
}
