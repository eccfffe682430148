//! What names need of Unicode, asked of the browser that hosts a published site. It has the tables
//! already, and ours would make the site's module a sixth larger.

#![allow(unsafe_code)]

/// Unicode's annex 15 limits NFC to this many times a text's length in UTF-8.
const MAX_GROWTH: usize = 3;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Writes the text's NFC into the room, and returns its length.
    fn compose(text: *const u8, length: usize, room: *mut u8, capacity: usize) -> usize;
    safe fn is_mark(code_point: u32) -> bool;
}

pub fn is_combining_mark(c: char) -> bool {
    is_mark(c.into())
}

pub trait UnicodeNormalization {
    fn nfc(self) -> impl Iterator<Item = char>;
}

impl UnicodeNormalization for &str {
    fn nfc(self) -> impl Iterator<Item = char> {
        let mut room = vec![0; MAX_GROWTH * self.len()];
        // SAFETY: the host reads the text and writes the room, each within its length.
        let length = unsafe { compose(self.as_ptr(), self.len(), room.as_mut_ptr(), room.len()) };
        String::from_utf8_lossy(&room[..length]).chars().collect::<Vec<_>>().into_iter()
    }
}
