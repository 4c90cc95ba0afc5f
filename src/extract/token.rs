//! Cuts a sentence into the tokens that cues are matched on.
//!
//! A token is a Latin word (lower-cased, without apostrophes), one Han character, a pause, or a whole code span or
//! quotation, so that no cue is ever found inside those.

use std::ops::Range;

use crate::text::is_han;

pub const PAUSE: u32 = 1;
pub const COLON: u32 = 2;
pub const CODE: u32 = 3;
pub const QUOTE: u32 = 4;
pub const ARROW: u32 = 5;

/// Flag: a clause can begin here.
pub const HEAD: u8 = 1;
/// Flag: looks like the name of something (capitals, digits, a path, a code span).
pub const NAME: u8 = 2;
pub const HAN: u8 = 4;
/// Flag: a few words into a clause that opens with a noun, where its verb can be.
pub const PREDICATE: u8 = 8;
/// Flag: spelt like a name in code (`userId`, `user_id`, `src/db`, `pool.rs`).
pub const SYMBOL: u8 = 16;

/// A quotation or code span longer than this is taken for a stray mark.
const LONGEST_SPAN: usize = 600;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub id: u32,
    pub start: u16,
    pub end: u16,
    pub flags: u8,
}

impl Token {
    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn is_break(&self) -> bool {
        self.id == PAUSE || self.id == COLON
    }
}

/// Hashes a word eight letters at a time, so that most words take one step.
#[derive(Clone, Copy)]
struct Speller {
    hash: u64,
    letters: u64,
}

impl Speller {
    const NEW: Self = Self { hash: 0, letters: 0 };

    const fn push(self, letter: u8) -> Self {
        match self.letters >> 56 {
            0 => Self { hash: self.hash, letters: self.letters << 8 | letter as u64 },
            _ => Self { hash: self.mixed().rotate_left(29), letters: letter as u64 },
        }
    }

    const fn mixed(self) -> u64 {
        (self.hash ^ self.letters).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    const fn id(self) -> u32 {
        (self.mixed() >> 32) as u32
    }
}

/// The id of a lower-case word.
pub const fn word_id(word: &[u8]) -> u32 {
    let (mut speller, mut at) = (Speller::NEW, 0);
    while at < word.len() {
        speller = speller.push(word[at]);
        at += 1;
    }
    speller.id()
}

/// The id of the word that `parts` spell together.
pub fn joined_id(parts: &[&str]) -> u32 {
    parts.iter().flat_map(|part| part.bytes()).fold(Speller::NEW, Speller::push).id()
}

/// Traditional characters that the cues use, each followed by its simplified form.
const TRADITIONAL: &str = "們们會会採采決决選选擇择換换為为這这個个後后來来統统須须許许準准棄弃廢废絕绝遠远務务應应該该規规則则約约結结論论議议\
    薦荐還还沒没對对嗎吗麼么說说寫写遷迁設设儲储據据庫库過过問问題题確确認认將将從从現现開开優优繼继續续慮虑別别嚴严暫暂時时討讨\
    覺觉聽听報报錯错誤误試试測测與与於于夠够終终護护維维點点種种項项裡里給给讓让幫帮傾倾歡欢習习慣惯記记賴赖動动碼码團团隊队擱搁";

/// For each unified Han character, the distance to the one that it counts as.
static SIMPLIFY: [i16; 0x5200] = {
    const fn code(bytes: &[u8], at: usize) -> i32 {
        (bytes[at] as i32 & 0xf) << 12 | (bytes[at + 1] as i32 & 0x3f) << 6 | bytes[at + 2] as i32 & 0x3f
    }
    let (mut table, pairs, mut at) = ([0; 0x5200], TRADITIONAL.as_bytes(), 0);
    while at < pairs.len() {
        table[code(pairs, at) as usize - 0x4e00] = (code(pairs, at + 3) - code(pairs, at)) as i16;
        at += 6;
    }
    table
};

pub fn han_id(letter: char) -> u32 {
    let distance = SIMPLIFY.get((letter as usize).wrapping_sub(0x4e00)).copied().unwrap_or(0);
    (letter as u32).wrapping_add_signed(distance.into()).wrapping_mul(0x9e37_79b1).rotate_left(13)
}

/// The Han character that opens `bytes`. All of them take three bytes.
fn han_at(bytes: &[u8]) -> Option<char> {
    let [first @ 0xe3..=0xef, second, third] = *bytes.first_chunk()? else { return None };
    let code = u32::from(first & 0xf) << 12 | u32::from(second & 0x3f) << 6 | u32::from(third & 0x3f);
    char::from_u32(code).filter(|&letter| is_han(letter))
}

/// Where the code span or quotation that opens at `at` ends, if one does.
pub fn span_end(text: &str, at: usize) -> Option<usize> {
    let open = text[at..].chars().next()?;
    let close = match open {
        '`' | '"' => open,
        '“' => '”',
        '「' => '」',
        '『' => '』',
        '‘' => '’',
        '\'' if !text[..at].ends_with(char::is_alphanumeric) => open,
        _ => return None,
    };
    let from = at + open.len_utf8();
    let inside = &text[from..text.floor_char_boundary(from + LONGEST_SPAN)];
    let mut ends = inside.match_indices(close).map(|(offset, _)| from + offset + close.len_utf8());
    ends.find(|&end| !matches!(close, '\'' | '’') || !text[end..].starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// Adverbs that only add weight. Inside a clause they are passed over, so that no cue has to allow for them.
#[rustfmt::skip]
const EMPHATIC: &[&str] = &[
    "really", "actually", "definitely", "officially", "totally", "basically", "honestly", "strictly", "simply",
    "certainly", "absolutely", "formally", "firmly", "explicitly", "expressly", "obviously", "clearly", "truly",
    "literally", "seriously", "unanimously", "collectively", "personally", "fully", "finally", "ultimately",
];

#[cold]
fn is_emphatic(text: &str, word: Range<usize>, before: Option<&Token>) -> bool {
    before.is_some_and(|before| !before.is_break())
        && text[word.end..].starts_with(' ')
        && EMPHATIC.iter().any(|adverb| adverb.eq_ignore_ascii_case(&text[word.clone()]))
}

/// The tokens of `text`, which is shorter than 64 KiB.
pub fn tokenize(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::with_capacity(bytes.len() / 3 + 1);
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (id, flags, end) = if byte.is_ascii_alphanumeric() {
            let word = short_word(&bytes[at..]).map_or_else(|| word(bytes, at), |(id, length)| (id, 0, at + length));
            let (id, flags, end) = word;
            if !(bytes[..end].ends_with(b"ly") && is_emphatic(text, at..end, tokens.last())) {
                tokens.push(Token { id, flags, start: at as u16, end: end as u16 });
            }
            // The space after a word is a pause only before Chinese.
            at = end + usize::from(matches!(bytes[end..], [b' ', ..=0x7f, ..]));
            continue;
        } else if let Some(letter) = han_at(&bytes[at..]) {
            (han_id(letter), HAN, at + 3)
        } else if byte == b' ' && tokens.last().is_none_or(|last| !last.is(HAN)) {
            at += 1;
            continue;
        } else {
            let Some(letter) = text[at..].chars().next() else { break };
            let end = at + letter.len_utf8();
            if let Some(token) = mark(text, at, letter, tokens.last()) {
                token
            } else {
                at = end;
                continue;
            }
        };
        tokens.push(Token { id, flags, start: at as u16, end: end as u16 });
        at = end;
    }
    tokens
}

/// The id and length of the word that opens `bytes`, if it is up to seven lower-case letters before a space. Most
/// words are, and are read here without a loop.
fn short_word(bytes: &[u8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::MAX / 0xff;
    let chunk = u64::from_le_bytes(*bytes.first_chunk()?);
    let low = chunk & (EACH * 0x7f);
    let lower_case = (low + EACH * u64::from(0x80 - b'a')) & !(low + EACH * u64::from(0x7f - b'z')) & !chunk;
    let length = (!lower_case & (EACH * 0x80)).trailing_zeros() as usize / 8;
    let is_short = (1..8).contains(&length) && bytes[length] == b' ';
    is_short.then(|| (Speller { hash: 0, letters: chunk.swap_bytes() >> (64 - 8 * length) }.id(), length))
}

fn word(bytes: &[u8], start: usize) -> (u32, u8, usize) {
    let (mut speller, mut flags, mut at) = (Speller::NEW, 0, start);
    let joins = |next: usize| bytes.get(next).is_some_and(u8::is_ascii_alphanumeric);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_lowercase() {
            speller = speller.push(byte);
        } else if byte == b' ' {
            break;
        } else if byte.is_ascii_uppercase() {
            speller = speller.push(byte.to_ascii_lowercase());
            flags |= if at > 0 && (byte != b'I' || joins(at + 1)) { NAME } else { 0 };
            flags |= if at > start + 1 && bytes[start].is_ascii_lowercase() { SYMBOL } else { 0 };
        } else if byte.is_ascii_digit() || (matches!(byte, b'_' | b'.' | b'/' | b'-' | b':') && joins(at + 1)) {
            speller = speller.push(byte);
            let in_symbol = matches!(byte, b'_' | b'.' | b'/') && bytes[at + 1].is_ascii_lowercase();
            flags |= if in_symbol { NAME | SYMBOL } else { NAME };
        } else if bytes[at..].starts_with(b"()") {
            return (speller.id(), NAME | SYMBOL, at + 2);
        } else if bytes[at..].starts_with("’".as_bytes()) && joins(at + 3) {
            at += 2;
        } else if byte != b'\'' || !joins(at + 1) {
            break;
        }
        at += 1;
    }
    (speller.id(), flags, at)
}

fn mark(text: &str, at: usize, letter: char, last: Option<&Token>) -> Option<(u32, u8, usize)> {
    let end = at + letter.len_utf8();
    let (before, after) = (&text[..at], &text[end..]);
    let id = match letter {
        '=' | '→' => ARROW,
        '-' if after.starts_with('>') => ARROW,
        ',' | ';' | '，' | '；' | '—' | '–' | '…' | '(' | '（' => PAUSE,
        '-' if before.ends_with([' ', '-']) && after.starts_with(' ') => PAUSE,
        '.' if after.starts_with("..") => PAUSE,
        // Chinese is often typed with spaces for commas.
        ' ' if before.ends_with(['吧', '啊', '哈']) || after.starts_with(is_han) => PAUSE,
        ':' | '：' => COLON,
        '👍' | '👌' | '✅' => return Some((word_id(b"yes"), 0, end)),
        '`' => return span_end(text, at).map(|end| (CODE, NAME | SYMBOL, end)),
        _ => return span_end(text, at).map(|end| (QUOTE, NAME, end)),
    };
    last.is_some_and(|last| last.id != id).then_some((id, 0, end))
}
