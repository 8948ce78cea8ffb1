//! One game is written in every format, by writers made from the formats' descriptions.

use oddsmith_mines::State;
use oddsmith_mines::random::Random;
use oddsmith_mines::replay::{Action, Replay};

/// ```text
/// 1 1 1 0
/// 1 * 2 1
/// 1 1 2 *
/// ```
const MINES: [(u8, u8); 2] = [(1, 1), (3, 2)];

/// Milliseconds, the event's number in RMV and EVF, and its pixel.
const EVENTS: [(u32, u8, u16, u16); 10] = [
    (0, 2, 50, 3),
    (100, 3, 56, 4),
    (200, 1, 52, 9),
    (900, 4, 20, 20),
    (950, 5, 20, 20),
    (1500, 6, 33, 0),
    (1600, 7, 33, 0),
    (70_000, 2, 20, 2),
    (70_010, 4, 20, 2),
    (70_100, 5, 20, 2),
];

fn avf() -> Vec<u8> {
    let mut file = vec![52, 9, 9, 9, 9, 6, 3, 2, 0, 2];
    file.extend(MINES.iter().flat_map(|&(x, y)| [y + 1, x + 1]));
    file.extend(b"x[y\x7f=[3|W4H3M2|1.1.2020|B7T71,00]\x05\x07");
    for (millis, code, x, y) in EVENTS {
        let kind = [0, 1, 3, 21, 9, 145, 33, 193][usize::from(code)];
        let (seconds, hundredths) = ((millis / 1000 + 1) as u8, (millis % 1000 / 10) as u8);
        file.extend([kind, 0, seconds, x as u8, hundredths, 0, 0, y as u8]);
    }
    file.extend([1, 0, 0, 0, 0, 0, 0, 0]);
    file.extend(b"cs=\r\x98\rRealTime: 70.00\rSkin: 1\rAda\rMinesweeper Arbiter 0.52.3");
    file
}

fn rmv(version: u8, mode: u8, result: u8) -> Vec<u8> {
    let mut events = Vec::new();
    for (millis, code, x, y) in &EVENTS[1..] {
        let (x, y) = if version == 1 { (x + 12, y + 56) } else { (2 * x, 2 * y) };
        events.extend([&[*code], &(millis - 100).to_be_bytes()[1..], &[0]].concat());
        events.extend([x.to_be_bytes(), y.to_be_bytes()].concat());
        events.extend(if version == 1 { [9, 0, 0] } else { [28, 0, 0xf1] });
    }
    events.extend([result, 0, 0, 0]);
    let board = [0, 0, 0, 0, 4, 3, 0, 2, 1, 1, 3, 2];
    let properties = [0, 0, mode, 3, 7, 0, 32];
    let mut sections: Vec<&[u8]> = vec![b"vsweep", b"\0\x02\0\x03Ada", &board, b""];
    let mut file = [&b"*rmv\0"[..], &[version]].concat();
    if version == 1 {
        sections.insert(0, b"\n3BV:7#\n");
        sections.push(&properties[..4]);
    } else {
        sections.extend([&properties[..], b"\0\0"]);
        file.extend([1, 5]);
    }
    file.extend([0; 4]);
    file.extend(sections.iter().flat_map(|section| (section.len() as u16).to_be_bytes()));
    file.extend((events.len() as u32).to_be_bytes());
    [file, vec![0, 0], sections.concat(), events].concat()
}

fn evf(version: u8) -> Vec<u8> {
    let mut file = vec![version, 0x08 * u8::from(version == 4)];
    file.extend((version >= 3).then_some(0x80));
    file.extend([3, 4, 0, 2, 16, 0, 0, 0, 7, 1, 17, 112]);
    file.extend(match version {
        0 | 1 => &b"meta\0Ada\0\0\0start\0end\0XX\0"[..],
        2 | 3 => b"meta\0Ada\0\0\0start\0end\0XX\0device\0",
        _ => b"\0XX8 bytes.8 bytes.meta\0converter\0utf-8\0Ada\0\0\0\0\x02id",
    });
    file.extend([0b0000_0100, 0b0001_0000]);
    if version < 4 {
        for (millis, code, x, y) in EVENTS {
            // Version 2 says only that a button changed.
            let code = if version == 2 && code > 1 { 9 + code / 2 } else { code };
            file.extend(
                [&[code], &millis.to_be_bytes()[1..], &x.to_be_bytes(), &y.to_be_bytes()].concat(),
            );
        }
        file.push(255);
        return file;
    }
    file.extend(b"\0\x01metric\0");
    let mut last = (0, 0, 0);
    for (millis, code, x, y) in EVENTS {
        let mut wait = millis - last.0;
        while wait > 255 {
            let pause = wait.min(65_535);
            file.extend([&[255], &pause.to_be_bytes()[2..]].concat());
            wait -= pause;
        }
        let steps = [x.wrapping_sub(last.1), y.wrapping_sub(last.2)].map(u16::to_be_bytes);
        file.extend([[code, wait as u8], steps[0], steps[1]].concat());
        file.extend(b"\x64\0\x01\x01\xc8\0\0\08 bytes.\xc9\0\0\0text\0");
        last = (millis, x, y);
    }
    file.push(0);
    file
}

fn rawvf() -> String {
    let line = |(millis, code, x, y): (u32, u8, u16, u16)| {
        let kind = ["", "mv", "lc", "lr", "rc", "rr", "mc", "mr"][usize::from(code)];
        let seconds = f64::from(millis) / 1000.0 - 0.1;
        format!("{seconds:.3} {kind} {} {} ({x} {y})\npressed 1 1\n", x / 16 + 1, y / 16 + 1)
    };
    let head = "Player: Ada\nMINES: 2\nheight: 3\nWidth: 4\nTime: 70.000\n";
    format!("{head}Board:\n0000\n0*00\n000*\nEvents:\n0.000 start\n{}", EVENTS.map(line).concat())
}

fn files() -> Vec<Vec<u8>> {
    let saved_on_windows = format!("\u{feff}{}", rawvf().replace('\n', "\r\n"));
    let wide = saved_on_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files =
        vec![avf(), rmv(1, 0, 17), rmv(2, 0, 17), rawvf().into(), saved_on_windows.into(), wide];
    files.extend((0..=4).map(evf));
    files
}

#[test]
fn every_format_gives_the_same_game() {
    for (index, file) in files().iter().enumerate() {
        let replay = Replay::read(file).unwrap_or_else(|fault| panic!("file {index}: {fault}"));
        let moves: Vec<_> =
            replay.moves.iter().map(|step| (step.action, step.point, step.millis)).collect();
        let expected = [
            (Action::Open, (3, 0), 0),
            (Action::Flag, (1, 1), 800),
            (Action::Chord, (2, 0), 1500),
            (Action::Chord, (1, 0), 70_000),
        ];
        assert_eq!(moves, expected, "file {index}");
        assert_eq!(replay.game_after(4).position.to_string(), "4x3x2\n1110\n1F21\nHHHH\n");
        assert_eq!((&*replay.player, replay.state, replay.millis), ("Ada", State::Playing, 70_000));
        assert_eq!(replay.layout.bbbv(), 7);
    }
}

#[test]
fn a_file_that_is_cut_off_is_never_another_game() {
    for file in files() {
        let whole = Replay::read(&file).unwrap();
        for length in 0..file.len() {
            match Replay::read(&file[..length]) {
                Ok(replay) => assert_eq!(replay.moves, whole.moves),
                Err(fault) if length > file.len() / 2 => {
                    assert!(fault.to_string().contains("cut off"), "{fault}")
                }
                Err(_) => {}
            }
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_can_be_reviewed() {
    let (mut random, mut reviewed) = (Random::new(1, 0), 0);
    for file in files().iter().cycle().take(3_000) {
        let mut file = file.clone();
        for _ in 0..=random.below(3) {
            let at = random.below(file.len());
            file[at] = [0, 1, 255, random.bits() as u8][random.below(4)];
        }
        if let Ok(replay) = Replay::read(&file) {
            oddsmith_mines::review::review(&replay, 0.0, &Default::default()).unwrap();
            reviewed += 1;
        }
    }
    assert!(reviewed > 500);
}

#[test]
fn other_rules_and_wrong_results_are_refused() {
    let message = |file: &[u8]| Replay::read(file).unwrap_err().to_string();
    assert!(message(&rmv(2, 9, 17)).ends_with("mode 9, which moves mines during the game"));
    assert!(message(&rmv(1, 0, 16)).contains("says that the game was won"));
    assert!(
        message(format!("Mode: Lucky\n{}", rawvf()).as_bytes()).contains("not the classic game")
    );
    assert_eq!(message(b"4x1x1\nH1HH\n"), "this is not an AVF, RMV, EVF or RAWVF replay");
}

/// Plays events such as `lc:0,1` on the board above, and returns the rows.
fn after(marks: &str, events: &str) -> (String, State) {
    let mut text = format!(
        "Width: 4\nHeight: 3\nMines: 2\nSquareSize: 1\nMarks: {marks}\nBoard:\n0000\n0*00\n000*\n"
    );
    let mut cell = "";
    for event in events.split(' ') {
        let (kind, place) = event.split_once(':').unwrap_or((event, cell));
        text += &format!("0.0 {kind} ({})\n", place.replace(',', " "));
        cell = place;
    }
    let replay = Replay::read(text.as_bytes()).unwrap();
    let position = replay.game_after(usize::MAX).position.to_string();
    (position.lines().skip(1).collect::<Vec<_>>().join(" "), replay.state)
}

#[test]
fn buttons_follow_the_classic_rules() {
    for (marks, events, rows) in [
        // A click opens where it is released, even with no press, and a flag blocks it.
        ("off", "lc:3,2 lr:0,0 lr:1,0", "11HH HHHH HHHH"),
        ("off", "rc:0,0 rr lc lr", "FHHH HHHH HHHH"),
        ("off", "lc:0,0 lr:-1,0 lc:0,0 lr:4,0", "HHHH HHHH HHHH"),
        // The second right click clears the flag, or leaves a mark that takes a third.
        ("off", "rc:0,0 rr rc rr rc rr", "FHHH HHHH HHHH"),
        ("on", "rc:0,0 rr rc rr rc rr", "HHHH HHHH HHHH"),
        ("on", "rc:0,0 rr rc rr lc lr", "1HHH HHHH HHHH"),
        ("on", "mt:0,0 rc rr rc rr rc rr", "FHHH HHHH HHHH"),
        // A flag that goes on into a chord, and a chord with Shift.
        ("off", "lc:0,0 lr rc:1,1 lc:0,0 lr rr", "11HH 1FHH HHHH"),
        ("off", "lc:0,0 lr rc:1,1 rr sc:0,0 lr", "11HH 1FHH HHHH"),
        // With both down nothing is flagged, and the left button's release after a chord opens nothing.
        ("off", "lc:0,0 rc rr lr:1,0", "HHHH HHHH HHHH"),
        ("off", "lc:0,0 rc rr lr lc lr", "1HHH HHHH HHHH"),
        // Pressing right again arms another chord.
        ("off", "lc:0,0 lr rc:1,1 rr lc:0,0 rc rr rc:0,1 rr lr", "11HH 1FHH 11HH"),
        // A chord needs its flags.
        ("off", "lc:0,0 lr mc mr", "1HHH HHHH HHHH"),
    ] {
        assert_eq!(after(marks, events), (rows.to_owned(), State::Playing), "{events}");
    }
    assert_eq!(after("off", "lc:0,0 lr rc:1,0 rr mc:0,0 mr").1, State::Lost((1, 1)));
}
