//! Cuts a sentence into the tokens that cues are matched on.
//!
//! A token is a Latin word (lower-cased, without apostrophes), one Han character, a pause, or a whole code span or
//! quotation, so that no cue is ever found inside those.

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

const fn mix(id: u32, unit: u32) -> u32 {
    (id ^ unit).wrapping_mul(0x0100_0193)
}

/// The id of a lower-case word.
pub const fn word_id(word: &[u8]) -> u32 {
    let (mut id, mut at) = (0x811c_9dc5, 0);
    while at < word.len() {
        id = mix(id, word[at] as u32);
        at += 1;
    }
    id
}

/// The id of the word that `parts` spell together.
pub fn joined_id(parts: &[&str]) -> u32 {
    parts.iter().flat_map(|part| part.bytes()).fold(word_id(b""), |id, byte| mix(id, byte.into()))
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

pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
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

/// The tokens of `text`, which is shorter than 64 KiB.
pub fn tokenize(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::with_capacity(bytes.len() / 3 + 1);
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (id, flags, end) = if byte.is_ascii_alphanumeric() {
            word(bytes, at)
        } else if byte == b' ' && tokens.last().is_none_or(|last| !last.is(HAN)) {
            at += 1;
            continue;
        } else {
            let Some(letter) = text[at..].chars().next() else { break };
            let end = at + letter.len_utf8();
            if is_han(letter) {
                (han_id(letter), HAN, end)
            } else if let Some(token) = mark(text, at, letter, tokens.last()) {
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

fn word(bytes: &[u8], start: usize) -> (u32, u8, usize) {
    let (mut id, mut flags, mut at) = (word_id(b""), 0, start);
    let joins = |next: usize| bytes.get(next).is_some_and(u8::is_ascii_alphanumeric);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_lowercase() {
            id = mix(id, byte.into());
        } else if byte == b' ' {
            break;
        } else if byte.is_ascii_uppercase() {
            id = mix(id, byte.to_ascii_lowercase().into());
            flags |= if at > 0 && (byte != b'I' || joins(at + 1)) { NAME } else { 0 };
        } else if byte.is_ascii_digit() || (matches!(byte, b'_' | b'.' | b'/' | b'-' | b':') && joins(at + 1)) {
            id = mix(id, byte.into());
            flags |= NAME;
        } else if bytes[at..].starts_with(b"()") {
            return (id, NAME, at + 2);
        } else if bytes[at..].starts_with("’".as_bytes()) && joins(at + 3) {
            at += 2;
        } else if byte != b'\'' || !joins(at + 1) {
            break;
        }
        at += 1;
    }
    (id, flags, at)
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
        _ => return span_end(text, at).map(|end| (if letter == '`' { CODE } else { QUOTE }, NAME, end)),
    };
    last.is_some_and(|last| last.id != id).then_some((id, 0, end))
}
