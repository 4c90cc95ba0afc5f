//! Finding every simple command in Bash text, with as much of its words and its input as the text gives away.

use rable::{Node, NodeKind as Kind};

use super::{DEEPEST, Judge, LONGEST, Verdict, programs, require_outside_git_folder, too_deep};

/// A comment after the text. It lands in a here-document that was never closed.
const END_MARK: &str = "#\u{FDD0}";
/// Stands for a value that only running the command would tell.
const UNKNOWN: &str = "\u{FDD1}";
/// An expansion's result is not read for quotes again, so its own wear a disguise until the word has been split.
const DISGUISES: [(char, &str); 4] = [('"', "\u{FDD2}"), ('\'', "\u{FDD3}"), ('\\', "\u{FDD4}"), ('#', "\u{FDD5}")];

/// What a command is known to print or read.
pub type Stream = Option<String>;

/// The parser reads each substitution again for every one around it, so deep ones are refused before it starts.
fn require_shallow(text: &str) -> Verdict {
    let (mut open, mut depth, mut previous) = (Vec::new(), 0, 0);
    for byte in text.bytes() {
        match byte {
            b'(' => {
                open.push(matches!(previous, b'$' | b'<' | b'>'));
                depth += usize::from(open.last() == Some(&true));
            }
            b')' => depth -= usize::from(open.pop() == Some(true)),
            _ => {}
        }
        if depth > DEEPEST {
            return Err(too_deep());
        }
        previous = byte;
    }
    Ok(())
}

fn parse(text: &str) -> Verdict<Vec<Node>> {
    require_shallow(text)?;
    rable::parse(&format!("{text}\n\n{END_MARK}\n"), true)
        .map_err(|error| format!("The command could not be read as shell text ({error})."))
}

impl Judge {
    /// On Windows a host's `Bash` tool may really be PowerShell.
    pub(super) fn script_of_unknown_shell(&mut self, text: &str) -> Verdict {
        if cfg!(windows) && text.len() <= LONGEST && parse(text).is_err() {
            self.windows_script(text)
        } else {
            self.script(text, None).map(drop)
        }
    }

    pub(super) fn script(&mut self, text: &str, input: Option<&str>) -> Verdict<Stream> {
        self.spend(text.len() + 1)?;
        let nodes = parse(&text.replace("\r\n", "\n"))?;
        self.nested(|judge| judge.sequence(&nodes, input))
    }

    fn sequence<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>, input: Option<&str>) -> Verdict<Stream> {
        let mut printed: Stream = None;
        for node in nodes {
            if let Some(more) = self.node(node, input)? {
                printed.get_or_insert_default().push_str(&more);
            }
        }
        Ok(printed)
    }

    fn compound(&mut self, parts: &[&Node], redirects: &[Node], input: Option<&str>) -> Verdict<Stream> {
        let redirected = self.redirects(redirects)?;
        self.sequence(parts.iter().copied(), redirected.as_deref().or(input))
    }

    fn node(&mut self, node: &Node, input: Option<&str>) -> Verdict<Stream> {
        match &node.kind {
            Kind::Command { assignments, words, redirects } => self.command(assignments, words, redirects, input),
            Kind::Pipeline { commands, .. } => commands
                .iter()
                .try_fold(input.map(str::to_owned), |piped, command| self.node(command, piped.as_deref())),
            Kind::List { items } => self.sequence(items.iter().map(|item| &item.command), input),
            Kind::If { condition, then_body, else_body, redirects } => {
                let parts: Vec<&Node> = [condition, then_body].into_iter().chain(else_body).map(|it| &**it).collect();
                self.compound(&parts, redirects, input)
            }
            Kind::While { condition, body, redirects } | Kind::Until { condition, body, redirects } => {
                self.compound(&[condition, body], redirects, input)
            }
            Kind::For { var, words, body, redirects } | Kind::Select { var, words, body, redirects } => {
                let values = self.words(words.as_deref().unwrap_or_default())?;
                let worst = values.iter().find(|value| programs::is_git(value.split(' ').next().unwrap_or_default()));
                self.variables.insert(var.clone(), worst.map_or(UNKNOWN, String::as_str).to_owned());
                self.compound(&[body], redirects, input)
            }
            Kind::Case { word, patterns, redirects } => {
                let bodies = patterns.iter().flat_map(|it| it.patterns.iter().chain(&it.body));
                self.compound(&[&**word].into_iter().chain(bodies).collect::<Vec<_>>(), redirects, input)
            }
            Kind::ForArith { init, cond, incr, body, redirects } => {
                self.substitutions_in(&format!("{init} {cond} {incr}"))?;
                self.compound(&[body], redirects, input)
            }
            Kind::Subshell { body, redirects }
            | Kind::BraceGroup { body, redirects }
            | Kind::ConditionalExpr { body, redirects } => self.compound(&[body], redirects, input),
            Kind::Function { body: inner, .. }
            | Kind::Coproc { command: inner, .. }
            | Kind::Negation { pipeline: inner }
            | Kind::Time { pipeline: inner, .. }
            | Kind::UnaryTest { operand: inner, .. }
            | Kind::CondNot { operand: inner }
            | Kind::CondParen { inner } => self.node(inner, input),
            Kind::BinaryTest { left, right, .. } | Kind::CondAnd { left, right } | Kind::CondOr { left, right } => {
                self.sequence([&**left, right], None)
            }
            Kind::ArithmeticCommand { raw_content: text, .. } => self.substitutions_in(text).map(|()| None),
            Kind::CondTerm { value, .. } if !value.starts_with('\'') => self.substitutions_in(value).map(|()| None),
            Kind::Word { .. } => self.word(node).map(|_| None),
            _ => Ok(None),
        }
    }

    fn command(
        &mut self,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
        input: Option<&str>,
    ) -> Verdict<Stream> {
        for assignment in assignments {
            let text = self.word(assignment)?.join(" ");
            self.assign(&text);
        }
        let redirected = self.redirects(redirects)?;
        let mut argv = self.words(words)?;
        // Bash would drop the backslashes of a Windows path, but the shell may not be Bash.
        if let Some(Kind::Word { value, .. }) = words.first().map(|word| &word.kind)
            && programs::is_git(value)
        {
            argv = vec!["git".into()];
        }
        let redirected = redirected.or(self.substituted.take());
        self.program(&argv, redirected.as_deref().or(input))
    }

    pub(super) fn assign(&mut self, assignment: &str) {
        self.variables.extend(assignment.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
    }

    /// The text that they feed in, if they spell it out.
    fn redirects(&mut self, redirects: &[Node]) -> Verdict<Stream> {
        let mut input = None;
        for redirect in redirects {
            match &redirect.kind {
                Kind::HereDoc { content, .. } if content.contains(END_MARK) => {
                    return Err("A here-document is not terminated.".into());
                }
                Kind::HereDoc { content, quoted, .. } => {
                    if !quoted {
                        self.substitutions_in(content)?;
                    }
                    input = Some(content.clone());
                }
                Kind::Redirect { op, target, .. } => {
                    let target = self.word(target)?.join(" ");
                    if op == "<<<" {
                        input = Some(target);
                    } else if op.contains('>') {
                        require_outside_git_folder(&target)?;
                    }
                }
                _ => {}
            }
        }
        Ok(input)
    }

    /// For text that the parser keeps whole, in which substitutions run as they do between double quotes.
    fn substitutions_in(&mut self, text: &str) -> Verdict {
        if text.contains("$(") || text.contains('`') {
            self.script(&format!(": \"{} \"", text.replace("\\\"", "").replace('"', "'")), None)?;
        }
        Ok(())
    }

    fn words(&mut self, words: &[Node]) -> Verdict<Vec<String>> {
        Ok(words.iter().map(|word| self.word(word)).collect::<Verdict<Vec<_>>>()?.concat())
    }

    /// The fields that a word expands to.
    fn word(&mut self, word: &Node) -> Verdict<Vec<String>> {
        let Kind::Word { value, parts, .. } = &word.kind else { return Ok(Vec::new()) };
        // The parser keeps what is between arithmetic brackets, or escaped backticks, as it is.
        if parts.iter().any(|part| matches!(part.kind, Kind::ArithmeticExpansion { .. })) {
            self.substitutions_in(&value.replace("$((", " (("))?;
        }
        if let Some(inner) = value.trim_matches('"').strip_prefix('`').and_then(|it| it.strip_suffix('`'))
            && inner.contains("\\`")
        {
            self.script(&inner.replace("\\`", "`"), None)?;
        }
        let mut text = String::new();
        for part in parts {
            let expanded = match &part.kind {
                Kind::WordLiteral { value } if !is_substitution(value) => value.clone(),
                Kind::LocaleString { content, .. } => content.clone(),
                _ => {
                    let result = self.expansion(part, value)?.unwrap_or_else(|| UNKNOWN.into());
                    DISGUISES.iter().fold(result, |result, (mark, disguise)| result.replace(*mark, disguise))
                }
            };
            self.spend(expanded.len())?;
            text.push_str(&expanded);
        }
        let revealed =
            |field| DISGUISES.iter().fold(field, |field: String, (mark, it)| field.replace(it, &mark.to_string()));
        Ok(shlex::split(&text).unwrap_or_else(|| vec![text]).into_iter().map(revealed).collect())
    }

    fn expansion(&mut self, part: &Node, word: &str) -> Verdict<Stream> {
        let trimmed = |printed: Stream| printed.map(|text| text.trim_end().to_owned());
        Ok(match &part.kind {
            Kind::CommandSubstitution { command, .. } => trimmed(self.nested(|judge| judge.node(command, None))?),
            Kind::ProcessSubstitution { command, .. } => {
                self.substituted = self.nested(|judge| judge.node(command, None))?;
                Some("/dev/stdin".into())
            }
            Kind::WordLiteral { value } => trimmed(self.script(&value[2..value.len() - 1], None)?),
            Kind::ParamExpansion { param, op, arg } => {
                self.substitutions_in(arg.as_deref().unwrap_or_default())?;
                let default = arg.clone().filter(|_| op.as_ref().is_some_and(|op| op.ends_with(['-', '='])));
                self.variables.get(param).cloned().or(default)
            }
            Kind::AnsiCQuote { decoded, .. } => Some(decoded.clone()),
            Kind::BraceExpansion { content } => {
                Some(content.replace(['{', '}'], "").replace(',', " ")).filter(|_| content == word)
            }
            _ => None,
        })
    }
}

/// The parser leaves a substitution as text from the third level down.
fn is_substitution(literal: &str) -> bool {
    ["$(", "<(", ">("].iter().any(|opening| literal.starts_with(opening)) && literal.ends_with(')')
}
