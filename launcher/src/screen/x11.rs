//! Plain X11 windows. Java's own need an X server too, so one is there under Wayland as well.

use std::error::Error;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, Char2b, ConnectionExt, CreateGCAux, CreateWindowAux, EventMask, PropMode, Rectangle,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

type Drawn<T> = Result<T, Box<dyn Error>>;

/// Every server has the last one. No character in either is larger than a cell.
const FONTS: [&str; 2] = ["-misc-fixed-medium-r-normal--15-*-c-90-iso10646-1", "fixed"];
const CELL: (u16, u16) = (9, 20);
const COLUMNS: usize = 64;
const MOST_LINES: usize = 30;
const MARGIN: u16 = 20;
const INNER_WIDTH: u16 = CELL.0 * COLUMNS as u16;

/// It closes with its connection.
struct Window {
    connection: RustConnection,
    id: u32,
    pen: u32,
}

impl Window {
    fn open(title: &str, lines: usize) -> Drawn<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let screen = connection.setup().roots.get(screen).ok_or("no screen")?;
        let (id, pen, font) = (
            connection.generate_id()?,
            connection.generate_id()?,
            connection.generate_id()?,
        );
        let (width, height) = (INNER_WIDTH + 2 * MARGIN, lines as u16 * CELL.1 + 2 * MARGIN);
        let centred = |outer: u16, inner| (outer.saturating_sub(inner) / 2) as i16;
        let events = EventMask::EXPOSURE | EventMask::KEY_PRESS | EventMask::BUTTON_PRESS;
        connection.create_window(
            x11rb::COPY_DEPTH_FROM_PARENT,
            id,
            screen.root,
            centred(screen.width_in_pixels, width),
            centred(screen.height_in_pixels, height),
            width,
            height,
            1,
            WindowClass::INPUT_OUTPUT,
            x11rb::COPY_FROM_PARENT,
            &CreateWindowAux::new()
                .background_pixel(screen.white_pixel)
                .event_mask(events),
        )?;
        let atom = |name: &str| {
            Drawn::Ok(
                connection
                    .intern_atom(false, name.as_bytes())?
                    .reply()?
                    .atom,
            )
        };
        for name in [AtomEnum::WM_NAME.into(), atom("_NET_WM_NAME")?] {
            let kind = atom("UTF8_STRING")?;
            connection.change_property8(PropMode::REPLACE, id, name, kind, title.as_bytes())?;
        }
        let (kind, dialog) = (
            atom("_NET_WM_WINDOW_TYPE")?,
            atom("_NET_WM_WINDOW_TYPE_DIALOG")?,
        );
        connection.change_property32(PropMode::REPLACE, id, kind, AtomEnum::ATOM, &[dialog])?;
        let has_font = |name: &&str| {
            let opened = connection.open_font(font, name.as_bytes());
            opened.is_ok_and(|it| it.check().is_ok())
        };
        let colours = CreateGCAux::new()
            .foreground(screen.black_pixel)
            .background(screen.white_pixel);
        connection.create_gc(
            pen,
            id,
            &colours.font(FONTS.iter().copied().find(has_font).map(|_| font)),
        )?;
        connection.map_window(id)?;
        connection.flush()?;
        Ok(Self {
            connection,
            id,
            pen,
        })
    }

    fn write(&self, line: usize, text: &str) -> Drawn<()> {
        let units = text.encode_utf16().take(COLUMNS).map(u16::to_be_bytes);
        let text = Vec::from_iter(units.map(|[byte1, byte2]| Char2b { byte1, byte2 }));
        let baseline = MARGIN + CELL.1 * line as u16 + CELL.1 * 2 / 3;
        (self.connection).image_text16(self.id, self.pen, MARGIN as i16, baseline as i16, &text)?;
        Ok(())
    }
}

pub(super) struct ProgressWindow(Window, String);

impl ProgressWindow {
    pub(super) fn open(title: &str) -> Option<Self> {
        Some(Self(Window::open(title, 2).ok()?, title.to_owned()))
    }

    pub(super) fn show(&self, percent: u8) {
        let Self(window @ Window { connection, .. }, title) = self;
        let bar = |percent: u8| Rectangle {
            x: MARGIN as i16,
            y: (MARGIN + CELL.1 + 4) as i16,
            width: INNER_WIDTH * u16::from(percent) / 100,
            height: CELL.1 - 4,
        };
        let draw = || -> Drawn<()> {
            while connection.poll_for_event()?.is_some() {}
            window.write(0, &format!("{title}: {percent}%  "))?;
            connection.poly_rectangle(window.id, window.pen, &[bar(100)])?;
            connection.poly_fill_rectangle(window.id, window.pen, &[bar(percent)])?;
            Ok(connection.flush()?)
        };
        // The user has closed it.
        let _ = draw();
    }
}

/// Waits until the user has seen it. Without a screen, standard error has had it.
pub(crate) fn show_error(title: &str, message: &str) {
    let mut lines = wrapped(message);
    lines.truncate(MOST_LINES);
    lines.extend([
        String::new(),
        "Click, or press a key, to close this.".into(),
    ]);
    let show = || -> Drawn<()> {
        let window = Window::open(title, lines.len())?;
        loop {
            if let Event::KeyPress(_) | Event::ButtonPress(_) =
                window.connection.wait_for_event()?
            {
                return Ok(());
            }
            (lines.iter().enumerate()).try_for_each(|(line, text)| window.write(line, text))?;
            window.connection.flush()?;
        }
    };
    let _ = show();
}

fn wrapped(text: &str) -> Vec<String> {
    let characters = Vec::from_iter(text.chars());
    let words = characters.split_inclusive(|it| *it == ' ');
    let mut lines = Vec::<String>::new();
    for word in words.flat_map(|word| word.chunks(COLUMNS)) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.len() <= COLUMNS => line.extend(word),
            _ => lines.push(word.iter().collect()),
        }
    }
    lines
}
