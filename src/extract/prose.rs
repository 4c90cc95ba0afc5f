//! Cuts a turn into sentences, leaving out what its speaker did not write as prose: code, logs, tables and quoted blocks.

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
    pub opens_line: bool,
    pub ends_line: bool,
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut found = Vec::new();
    let (mut paragraph, mut fence) = (0, None);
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
        if line.is_empty() || fence.is_some() || indented || is_machine_text(body) {
            paragraph += 1;
            continue;
        }
        let heading = body.trim_start_matches('#').strip_prefix(' ');
        let mut rest = heading.unwrap_or(body);
        let mut sentence = Sentence {
            item,
            heading: heading.is_some(),
            line: number,
            paragraph,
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

fn is_machine_text(line: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "//",
        "/*",
        "*/",
        "--",
        "$ ",
        "#!",
        "#include",
        "@@",
        "+",
        ">",
        "|",
        "<",
        "{",
        "}",
        "```",
        "at ",
        "npm ERR",
        "npm WARN",
        "npm warn",
        "Traceback",
        "File \"",
        "error:",
        "error[",
        "warning:",
        "fatal:",
        "hint:",
        "note:",
        "help:",
        "Error:",
        "Warning:",
        "ERROR",
        "WARN",
        "INFO",
        "DEBUG",
        "FATAL",
        "TODO:",
        "FIXME",
        "import ",
        "def ",
        "const ",
        "PS ",
    ];
    let Some(&first) = line.as_bytes().first() else { return true };
    let opening = OPENINGS.iter().find(|opening| opening.as_bytes()[0] == first && line.starts_with(*opening));
    let marked = opening.is_some_and(|&opening| match opening {
        "at " => line.ends_with(|c: char| c == ')' || c.is_ascii_digit()),
        "+" => !line.starts_with("+1"),
        "--" => line.starts_with("-- ") || line.starts_with("---"),
        "import " => line.contains(['\'', '"']),
        _ => true,
    });
    let first_word = line.split(' ').next().unwrap_or(line);
    let stamped =
        (first.is_ascii_digit() || first == b'[') && first_word.bytes().filter(u8::is_ascii_digit).count() >= 6;
    let tagged = first == b'[' && first_word.ends_with(']') && first_word.is_ascii();
    let raised =
        first_word.ends_with("Error:") || first_word.ends_with("Warning:") || first_word.ends_with("Exception:");
    let statement = line.ends_with('{') || line.ends_with(");") || (line.ends_with(';') && line.contains(" = "));
    marked || stamped || tagged || raised || statement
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

fn sentence_end(line: &str) -> usize {
    let mut at = 0;
    while let Some(skipped) = line.as_bytes()[at..].iter().position(|&byte| STOPS[usize::from(byte)]) {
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
    ["e.g", "i.e", " vs", " approx", " incl", " cf", "."].iter().any(|short| text.ends_with(short))
}
