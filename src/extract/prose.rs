//! Cuts a turn into sentences, leaving out what is not its speaker's prose: code, logs, tables and quoted blocks.

use super::token::span_end;

/// A longer run with no sentence end is data, not prose.
const LONGEST_SENTENCE: usize = 2000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// The mark of the list item that the sentence is in: `-`, `2` or `B`.
    pub item: Option<&'a str>,
    pub heading: bool,
    pub line: usize,
    /// Rises at each blank line and each line left out.
    pub paragraph: usize,
    /// Whether the last line before it, blank ones aside, was left out.
    pub follows_block: bool,
    pub opens_line: bool,
    pub ends_line: bool,
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut found = Vec::new();
    let (mut paragraph, mut fence, mut machine_lines) = (0, None, 0);
    let (mut follows_block, mut introduced) = (false, false);
    for (number, raw) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let line = raw.trim();
        if let Some(open) = fence {
            fence = fence.filter(|_| !line.starts_with(open) && !line.ends_with(open));
            continue;
        }
        fence = ["```", "~~~", "\"\"\""]
            .into_iter()
            .find(|mark| line.strip_prefix(mark).is_some_and(|rest| !rest.contains(mark)));
        let (item, body) = list_item(line);
        let indented = item.is_none() && (raw.starts_with("    ") || raw.starts_with('\t'));
        // After two lines of a log, or one that was introduced, the rest of the block is log too.
        let machine = !line.is_empty() && (machine_lines >= 2 || is_machine_text(body));
        machine_lines = if machine
            && !line.starts_with(['>', '|', '`', '<'])
            && !line.starts_with("at ")
            && !line.ends_with(['}', ';'])
        {
            machine_lines + 1 + usize::from(introduced)
        } else {
            0
        };
        introduced = line.ends_with([':', '：']);
        if line.is_empty() || fence.is_some() || indented || machine {
            paragraph += 1;
            follows_block |= !line.is_empty();
            continue;
        }
        let heading = body.trim_start_matches('#').strip_prefix(' ');
        let mut rest = heading.unwrap_or(body);
        let mut sentence = Sentence {
            item,
            heading: heading.is_some(),
            line: number,
            paragraph,
            follows_block: std::mem::take(&mut follows_block),
            opens_line: true,
            ..Sentence::default()
        };
        while !rest.is_empty() {
            let (text, after) = rest.split_at(sentence_end(rest));
            rest = after.trim_start();
            if text.len() <= LONGEST_SENTENCE {
                found.push(Sentence { text, ends_line: rest.is_empty(), ..sentence });
            }
            sentence.opens_line = false;
        }
    }
    found
}

/// Splits the mark of a list item from its text.
fn list_item(line: &str) -> (Option<&str>, &str) {
    if let Some(rest) = ["- ", "* ", "• ", "· "].iter().find_map(|mark| line.strip_prefix(mark)) {
        return (Some("-"), rest.trim_start());
    }
    let marked = line.trim_start_matches(['(', '（']);
    let digits = marked.bytes().take(2).take_while(u8::is_ascii_digit).count();
    let (mark, rest) = marked.split_at(digits.max(marked.starts_with(|c| matches!(c, 'a'..='e' | 'A'..='E')).into()));
    let body = rest
        .strip_prefix(['.', ')', '、', '）'])
        .filter(|body| !body.starts_with(|c: char| c.is_ascii_alphanumeric()) || !rest.starts_with('.'));
    match body {
        Some(body) if !mark.is_empty() => (Some(mark), body.trim_start()),
        _ => (None, line),
    }
}

/// How lines of code, logs and quoted blocks open.
#[rustfmt::skip]
const MACHINE_OPENINGS: &[&str] = &[
    "//", "/*", "*/", "-- ", "---", "$ ", "#!", "#include", "@@", "+ ", "++", ">", "|", "<", "{", "}", "```",
    "警告：", "错误：", "异常：", "【告警", "【通知", "npm ERR", "npm WARN", "npm warn", "Traceback", "File \"", "error:",
    "error[", "warning:", "fatal:", "panic:", "hint:", "help:", "ERROR", "WARN", "INFO", "DEBUG", "FATAL", "FAIL ",
    "PASS ", "● ", "✓", "✕", "✗", "FIXME", "SELECT ", "INSERT ", "UPDATE ", "CREATE ", "ALTER ", "def ",
    "const ", "enum ", "PS ",
];

fn is_machine_text(line: &str) -> bool {
    let Some(&first) = line.as_bytes().first() else { return true };
    if MACHINE_OPENINGS.iter().any(|opening| opening.as_bytes()[0] == first && line.starts_with(opening)) {
        return true;
    }
    let statement = line.ends_with('{')
        || line.ends_with(");")
        || line.ends_with("})")
        || (line.ends_with(';') && line.contains(" = "));
    let frame = line.starts_with("at ") && line.ends_with(|c: char| c == ')' || c.is_ascii_digit());
    statement || frame || (first.is_ascii() && opens_like_a_log(line))
}

/// A time stamp, a `[tag]`, a commit hash, an error's name or code, or a call.
fn opens_like_a_log(line: &str) -> bool {
    let mut words = line[..line.floor_char_boundary(64)].split(' ');
    let first = words.next().unwrap_or("");
    let digits = |word: &str| word.bytes().filter(u8::is_ascii_digit).count();
    let is_code = |word: &str| word.ends_with(':') && word.is_ascii() && digits(word) >= 4;
    let stamped =
        first.starts_with(|c: char| c == '[' || c.is_ascii_digit()) && digits(first) >= 6 && !first.ends_with(':');
    let tagged = first.starts_with('[') && first.ends_with(']') && first.is_ascii();
    let hash = first.len() >= 7 && digits(first) > 0 && first.bytes().all(|byte| byte.is_ascii_hexdigit());
    let raised = ["Error:", "Warning:", "Exception:"].iter().any(|name| first.ends_with(name));
    let call = first.split_once('(').is_some_and(|(name, rest)| {
        name.is_ascii()
            && !name.contains('`')
            && !name.is_empty()
            && (name.starts_with('@') || rest.starts_with(['"', '\'', '{']))
    });
    stamped
        || tagged
        || hash
        || raised
        || call
        || is_code(first)
        || (matches!(first, "warning" | "error") && words.next().is_some_and(is_code))
}

/// The bytes at which a sentence may end or a span open, to skip the rest quickly.
const STOPS: [bool; 256] = {
    let (mut stops, bytes, mut at) = ([false; 256], b".!?`\"\xe2\xe3\xef", 0);
    while at < bytes.len() {
        stops[bytes[at] as usize] = true;
        at += 1;
    }
    stops
};

fn next_stop(bytes: &[u8]) -> Option<usize> {
    let is_stop = |byte: &u8| STOPS[usize::from(*byte)];
    let chunks = bytes.as_chunks::<8>().0.iter();
    let clear = 8 * chunks.take_while(|chunk| !chunk.iter().fold(false, |any, byte| any | is_stop(byte))).count();
    bytes[clear..].iter().position(is_stop).map(|at| clear + at)
}

fn sentence_end(line: &str) -> usize {
    let mut at = 0;
    while let Some(skipped) = next_stop(&line.as_bytes()[at..]) {
        let stop = at + skipped;
        let Some(mark) = line[stop..].chars().next() else { break };
        at = stop + mark.len_utf8();
        if !matches!(mark, '.' | '!' | '?' | '。' | '！' | '？') {
            at = span_end(line, stop).unwrap_or(at);
            continue;
        }
        let after = line[at..].trim_start_matches(['*', ')', '）', '!', '?', '！', '？']);
        at = line.len() - after.len();
        let spaced = after.starts_with(|c: char| c == ' ' || !c.is_ascii());
        if !mark.is_ascii() || (spaced && (mark != '.' || !ends_in_abbreviation(&line[..stop]))) {
            return at;
        }
    }
    line.len()
}

fn ends_in_abbreviation(text: &str) -> bool {
    let label = matches!(text.trim_start_matches('*').as_bytes(), [b'A'..=b'E' | b'1'..=b'9']);
    label || ["e.g", "i.e", " vs", " approx", " incl", " cf", "."].iter().any(|short| text.ends_with(short))
}
