//! Draws the bitmap display and the two digits on the terminal, below the program's text.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use mipskit_machine::{Display, Event, Picture, Session};

use super::tty;

const FRAME_TIME: Duration = Duration::from_millis(30);
const USUAL_SIZE: (u32, u32) = (80, 24);
/// The picture leaves this many rows for the digits and the program's last line.
const SPARE_ROWS: u32 = 4;

const ERASE_BELOW: &str = "\x1b[J";
/// This moves the cursor down in the same column, and scrolls at the last row.
const DOWN_ONE: &str = "\x1bD";
const SAVE_CURSOR: &str = "\x1b7";
const RESTORE_CURSOR: &str = "\x1b8";
const PLAIN: &str = "\x1b[0m";

pub struct Canvas {
    display: Option<Display>,
    /// The rows that are on the terminal now.
    shown: Vec<String>,
    drawn_at: Instant,
    is_finished: bool,
}

impl Canvas {
    pub fn new(display: Option<Display>) -> Self {
        Self { display, shown: Vec::new(), drawn_at: Instant::now(), is_finished: false }
    }

    /// Draws if a frame is due, or if `event` would leave an old frame on show. When the run ends, the cursor moves
    /// below the picture.
    pub fn update(&mut self, session: &Session, event: Event) {
        let is_due = match event {
            Event::Ended | Event::NeedsInput(_) => true,
            Event::Sleep(time) => self.drawn_at.elapsed().saturating_add(time) >= FRAME_TIME,
            Event::Tick | Event::Violation => self.drawn_at.elapsed() >= FRAME_TIME,
            Event::Stopped => false,
        };
        if !is_due || self.is_finished {
            return;
        }
        let picture = self.display.and_then(|display| Some(picture_rows(&session.screen()?, display.units())));
        let rows = [picture.unwrap_or_default(), session.digits().map(digit_rows).unwrap_or_default()].concat();
        (self.drawn_at, self.is_finished) = (Instant::now(), event == Event::Ended);
        if rows.is_empty() || rows == self.shown && !self.is_finished {
            return;
        }
        let text: String = rows.iter().map(|row| format!("\n{row}")).collect();
        if self.is_finished {
            // The text starts with a line break, which also ends any line that the program left open.
            crate::terminal::line_break();
            send(&format!("{text}\n"));
            self.shown.clear();
        } else {
            let room = format!("{}\x1b[{}A", DOWN_ONE.repeat(rows.len()), rows.len());
            send(&format!("{room}{SAVE_CURSOR}{text}{RESTORE_CURSOR}"));
            self.shown = rows;
        }
    }

    pub fn erase(&mut self) {
        if !std::mem::take(&mut self.shown).is_empty() {
            send(ERASE_BELOW);
        }
    }
}

/// Writes to the terminal. Errors are ignored, because if the terminal has gone there is nobody to tell.
fn send(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Renders a picture as rows of text. Each character shows two units, one above the other. A picture that would not fit
/// is scaled down by skipping units.
fn picture_rows(picture: &Picture, (columns, rows): (u32, u32)) -> Vec<String> {
    let (width, height) = tty::size().unwrap_or(USUAL_SIZE);
    let step = columns.div_ceil(width).max(rows.div_ceil(2 * height.saturating_sub(SPARE_ROWS).max(1)));
    let colour = |column: u32, row: u32| {
        let index = row * (picture.height / rows) * picture.width + column * (picture.width / columns);
        let [_, red, green, blue] = picture.pixels.get(index as usize).unwrap_or(&0).to_be_bytes();
        format!("2;{red};{green};{blue}")
    };
    let text_row = |row: u32| {
        let (mut text, mut last) = (String::new(), None);
        for column in (0..columns).step_by(step as usize) {
            let colours = (colour(column, row), colour(column, row + step));
            if last.as_ref() != Some(&colours) {
                let _ = write!(text, "\x1b[38;{};48;{}m", colours.0, colours.1);
            }
            text.push('▀');
            last = Some(colours);
        }
        text + PLAIN
    };
    (0..rows).step_by(2 * step as usize).map(text_row).collect()
}

fn digit_rows(digits: [u8; 2]) -> Vec<String> {
    // Each letter stands where its segment does. Segment `a` is bit 0, and the point `h` is bit 7.
    const SEGMENTS: [&str; 3] = [" a  ", "fgb ", "edch"];
    let stroke = |digit: u8, segment: u8| match segment {
        _ if segment == b' ' || digit >> (segment - b'a') & 1 == 0 => ' ',
        b'a' | b'g' | b'd' => '_',
        b'h' => '.',
        _ => '|',
    };
    let row = |row: &str| digits.iter().flat_map(|&digit| row.bytes().map(move |it| stroke(digit, it))).collect();
    SEGMENTS.into_iter().map(row).collect()
}
