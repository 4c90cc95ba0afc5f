//! PowerShell and cmd, which no Bash parser reads. Their text is only cut into commands and words.

use super::{Judge, Verdict};

impl Judge {
    pub(super) fn windows_script(&mut self, text: &str) -> Verdict {
        self.spend(text.len() + 1)?;
        self.nested(|judge| judge.windows_commands(text))
    }

    fn windows_commands(&mut self, mut text: &str) -> Verdict {
        let (mut words, mut word) = (Vec::new(), String::new());
        // A string at the start of a command is only a value, unless `&` calls it.
        let (mut is_called, mut is_value) = (true, false);
        loop {
            let mut characters = text.chars();
            let next = characters.next();
            text = characters.as_str();
            match next {
                Some(quote @ ('"' | '\'')) => {
                    let closing = if word == "@" { format!("\n{quote}@") } else { quote.into() };
                    let (string, after) = text.split_once(&closing).unwrap_or((text, ""));
                    for inside in string.split("$(").skip(1).filter(|_| quote == '"') {
                        self.windows_script(inside.split(')').next().unwrap_or_default())?;
                    }
                    is_value |= words.is_empty() && word.is_empty() && !is_called;
                    word.push_str(string);
                    text = after;
                }
                Some('#') if word.is_empty() => text = &text[text.find('\n').unwrap_or(text.len())..],
                Some(' ' | '\t' | '\r') => words.extend(Some(std::mem::take(&mut word)).filter(|it| !it.is_empty())),
                None | Some(';' | '|' | '&' | '(' | ')' | '{' | '}' | '\n' | '=') => {
                    words.extend(Some(std::mem::take(&mut word)).filter(|it| !it.is_empty()));
                    if !is_value {
                        self.program(&words, None)?;
                    }
                    if next.is_none() {
                        return Ok(());
                    }
                    // What follows `=` is a command only when it is assigned to a variable.
                    is_value = next == Some('=') && !words.first().is_some_and(|it| it.starts_with('$'));
                    is_called = next == Some('&');
                    words.clear();
                }
                Some(other) => word.push(other),
            }
        }
    }
}
