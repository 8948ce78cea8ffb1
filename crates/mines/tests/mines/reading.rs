use oddsmith_mines::random::Random;
use oddsmith_mines::{Fault, Layout, Position, Splitter};

const CLEAN: &str = "4x3x2\n01HH\n01FH\n012H\n";

fn parse(text: &str, mines: Option<usize>) -> Result<Position, Fault> {
    Ok(Position::parse(text, mines, &Default::default())?.0)
}

#[test]
fn grids_read_as_people_type_them() {
    for text in [
        "\u{feff}4x3x2\r\n01HH\r\n01FH\r\n012H\r\n\r\n",
        "4 X 3 X 2\r01hh\r01fh\r012h",
        "My game, move 12\n\n01HH\n\n01FH\n012H\n\nSaved on Monday",
        "  0 1 # #\n  0 1 * #\n  0 1 2 #",
        "0,1,?,?\n0,1,F,?\n0,1,2,?\n,,,",
        "4x3x2,,,\n\"0\";\"1\";\"H\";\"H\";\n0; 1; F; H;\n0;1;2;H;",
        "0\t1\t_\t_\n0\t1\tf\t_\n0\t1\t2\t_",
        "01..\n01F.\n012.",
        ".1##\n.1F#\n.12#",
        ".1--\n.1F-\n.12-",
        "4x3x2\n,1,H,H\n,1,F,H\n,1,2,H",
        ",0,1,H,H,\n,0,1,F,H,\n,0,1,2,H,",
        "0,1,,\n0,1,F,\n0,1,2,",
        "Stuck:\n```text\n01??\n01F?\n012?\n```",
        "4x3x2\n 1##\n 1F#\n 12#",
        "01xx\n01!x\n012x",
        "0 1 -1 -1\n0 1 F -1\n0 1 2 -1",
        "board = [[0, 1, 10, 10], [0, 1, 11, 10], [0, 1, 2, 10]]",
        "[[0, 1, None, None],\n [0, 1, 'F', None],\n [0, 1, 2, None]]",
        "   0 1 2 3\n0  0 1 H H\n1  0 1 F H\n2  0 1 2 H",
        ",A,B,C,D\n1,0,1,H,H\n2,0,1,F,H\n3,0,1,2,H",
        "| A | B | C | D |\n|---|---|---|---|\n| 0 | 1 | ? | ? |\n| 0 | 1 | F | ? |\n| 0 | 1 | 2 | ? |",
        "0\u{fe0f}\u{20e3}1\u{fe0f}\u{20e3}⬜⬜\n0\u{20e3}1\u{20e3}🚩⬜\n0\u{20e3}1\u{20e3}2\u{20e3}⬜",
    ] {
        assert_eq!(
            parse(text, Some(2)).map(|position| position.to_string()),
            Ok(CLEAN.into()),
            "{text:?}"
        );
    }
}

#[test]
fn the_mines_that_a_lost_game_shows_are_covered_cells() {
    let position = parse("4x3x2\n01HH\n01?H\n012?", None).unwrap();
    assert_eq!(position.to_string(), "4x3x2\n01HH\n01HH\n012H\n");
}

#[test]
fn a_last_column_of_empty_fields_can_be_the_covered_cells() {
    assert_eq!(parse("0,1,\n0,1,", Some(1)).unwrap().to_string(), "3x2x1\n01H\n01H\n");
}

#[test]
fn bad_grids_are_refused_with_the_cause() {
    for (text, cause) in [
        ("", "there is no grid"),
        (",2,H,H\n,2,H,H", "the blank first column is ambiguous"),
        ("1,HH,H\n1,H,H", "'HH' is not a cell"),
        ("3x1x1\n1H", "line 2: the row has 2 cells, but the header 3x1x1 says 3"),
        ("3x2x1\n1HH", "the grid has 1 rows, but the header 3x2x1 says 2"),
        ("1HH\n1H", "line 2: the row has 2 cells, but line 1 has 3"),
        ("HXH\n1HH", "line 1: 'X' is not a cell"),
        ("3x1x1\n9HH", "'9' is not a cell"),
        ("1HH\nnot a row\n1HH", "line 2: there are words"),
        ("2x1x3\nHH", "3 mines do not fit"),
        ("1001x5x1\n", "the limit is 1000x1000"),
        (&"H".repeat(1001), "too many columns"),
        (&"H\n".repeat(1001), "too many rows"),
        ("2x1x1\n1H\n2x1x1\n1H", "a second position"),
        ("3x1x1\nF1.", "'.' is ambiguous"),
    ] {
        let message = parse(text, None).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

#[test]
fn damaged_text_never_panics_and_what_is_read_writes_back() {
    let (mut random, mut read) = (Random::new(1, 0), 0);
    let marks: Vec<char> = "0189HF?.-,;\t \n\rx\"é".chars().collect();
    for _ in 0..20_000 {
        let mut text: Vec<char> = CLEAN.chars().skip(6 * random.below(2)).collect();
        for _ in 0..1 + random.below(3) {
            let at = random.below(text.len());
            text.splice(at..at + random.below(2), [marks[random.below(marks.len())]]);
        }
        if let Ok(position) = parse(&text.into_iter().collect::<String>(), Some(2)) {
            assert_eq!(parse(&position.to_string(), None), Ok(position));
            read += 1;
        }
    }
    assert!(read > 1000);
}

#[test]
fn a_stream_is_cut_as_soon_as_a_position_is_whole() {
    let mut splitter = Splitter::default();
    let lines = ["", "2x2x1", "1H", "", "HH", "1H", "HH", "", "", "H1"];
    let ends: Vec<bool> = lines.iter().map(|line| splitter.push(line).is_some()).collect();
    assert_eq!(ends, [false, false, false, false, true, false, false, true, false, false]);
    assert_eq!(splitter.finish().as_deref(), Some("H1\n"));
}

#[test]
fn mbf_layouts_are_checked() {
    assert!(Layout::from_mbf(&[3, 2, 0, 2, 2, 1, 0, 0]).unwrap().points().eq([(0, 0), (2, 1)]));
    let bad: [(&[u8], &str); 4] = [
        (&[3, 2], "shorter than"),
        (&[3, 2, 1, 0, 2, 1], "promises 256 mines"),
        (&[3, 2, 0, 1, 3, 1], "off the 3x2 board"),
        (&[3, 2, 0, 2, 1, 1, 1, 1], "listed twice"),
    ];
    for (bytes, cause) in bad {
        assert!(Layout::from_mbf(bytes).unwrap_err().to_string().contains(cause));
    }
}
