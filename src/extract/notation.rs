//! Compiles a cue file into [`Patterns`].
//!
//! A file is a list of sections. `name =` opens one, and the indented lines under it are its alternatives. A line break
//! counts as `|`, inside brackets too. Any other line is a comment.
//!
//! | Notation | Matches |
//! |---|---|
//! | `word`, `汉字` | that word (lower case, no apostrophe); those characters |
//! | `word+` | the word, or its -s, -ed or -ing form |
//! | `a \| b`, `(a \| b)`, `[a \| b]` | either; the square brackets are optional |
//! | `@name` | an earlier section |
//! | `!x`, `&x`, `<x` | nothing, where `x` does not follow; does follow; is not the token before |
//! | `_`, `..`, `...` | any word; a few words of the same clause; a few dozen of the sentence |
//! | `^`, `=`, `$` | the start of a clause (lead-ins aside); a place just after its subject; its end |
//! | `,` `:` `>` `"` | a pause; a colon; an arrow or equals sign; a quotation |
//! | `%`, `/` | a name or code span; one that is spelt as in code |
//! | `;` | the last token but one again, as in 难不难 |
//! | `#`, `*`, `~ing` | a number; a long word; a word with that ending |

use super::pattern::{Branch, Group, Node, Patterns, sieve_bit};
use super::token::{ARROW, COLON, HEAD, PAUSE, PREDICATE, QUOTE, han_id, joined_id, word_id};
use crate::text::is_han;

/// A leading choice of up to this many plain words is spread over branches, which are quicker to search.
const MOST_SPREAD: u16 = 24;

pub struct Compiler {
    pub patterns: Patterns,
    sections: Vec<(&'static str, Group)>,
    rest: &'static str,
    /// The nodes and branches of the groups that are being read, innermost last.
    open_nodes: Vec<Node>,
    open_branches: Vec<Branch>,
}

impl Compiler {
    /// Panics on a fault in `source`, which is part of the program.
    pub fn run(source: &'static str) -> Self {
        let patterns =
            Patterns { nodes: Vec::with_capacity(source.len() / 8), branches: Vec::with_capacity(source.len() / 3) };
        let mut compiler =
            Self { patterns, sections: Vec::new(), rest: source, open_nodes: Vec::new(), open_branches: Vec::new() };
        while let Some((line, after)) = compiler.rest.split_once('\n') {
            compiler.rest = after;
            if let Some(name) = line.strip_suffix(" =") {
                let group = compiler.group();
                compiler.sections.push((name, group));
            }
        }
        compiler
    }

    pub fn section(&self, name: &str) -> Group {
        let found = self.sections.iter().find(|(known, _)| *known == name);
        found.unwrap_or_else(|| panic!("no cue section named {name}")).1
    }

    /// Reads alternatives up to a closing bracket or the end of the section.
    fn group(&mut self) -> Group {
        let (nodes, branches) = (self.open_nodes.len(), self.open_branches.len());
        loop {
            self.rest = &self.rest[self.rest.bytes().take_while(|&byte| byte == b' ').count()..];
            if let Some(&end @ (b'|' | b'\n' | b')' | b']')) = self.rest.as_bytes().first() {
                self.rest = &self.rest[1..];
                self.close_branch(nodes);
                if end != b'|' && !(end == b'\n' && self.rest.starts_with(' ')) {
                    return self.close_group(branches);
                }
            } else {
                let node = self.node();
                self.open_nodes.push(node);
            }
        }
    }

    fn node(&mut self) -> Node {
        if self.rest.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
            let word = self.word();
            let Some(after) = self.rest.strip_prefix('+') else { return Node::Word(word_id(word.as_bytes())) };
            self.rest = after;
            let from = self.open_branches.len();
            self.open_branches.extend(inflections(word).map(|id| Branch { word: Some(id), start: 0, len: 0 }));
            return Node::Group(self.close_group(from));
        }
        let sign = self.rest.chars().next().expect("a cue file ends with a line break");
        self.rest = &self.rest[sign.len_utf8()..];
        match sign {
            '(' => Node::Group(self.group()),
            '[' => Node::Optional(self.group()),
            '@' => {
                let name = self.word();
                Node::Group(self.section(name))
            }
            '~' => {
                let ending = self.word().as_bytes();
                Node::Ending(std::array::from_fn(|at| ending.get(at).copied().unwrap_or(0)))
            }
            '!' | '&' => Node::Ahead(self.operand(), sign == '&'),
            '<' => Node::NotAfter(self.operand()),
            '.' => {
                let far = self.rest.starts_with("..");
                self.rest = self.rest.trim_start_matches('.');
                if far { Node::Far } else { Node::Near }
            }
            '_' => Node::Any,
            '%' => Node::Name,
            '/' => Node::Symbol,
            ';' => Node::Echo,
            '#' => Node::Number,
            '*' => Node::Long,
            '^' => Node::Flagged(HEAD),
            '=' => Node::Flagged(PREDICATE),
            '$' => Node::End,
            ',' => Node::Word(PAUSE),
            ':' => Node::Word(COLON),
            '>' => Node::Word(ARROW),
            '"' => Node::Word(QUOTE),
            _ if is_han(sign) => Node::Word(han_id(sign)),
            _ => panic!("unknown sign {sign} in a cue"),
        }
    }

    fn word(&mut self) -> &'static str {
        let length = self.rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    /// The next node, as a group.
    fn operand(&mut self) -> Group {
        let node = self.node();
        if let Node::Group(group) = node {
            return group;
        }
        let branches = self.open_branches.len();
        self.open_nodes.push(node);
        self.close_branch(self.open_nodes.len() - 1);
        self.close_group(branches)
    }

    fn close_branch(&mut self, from: usize) {
        let Patterns { nodes, branches } = &mut self.patterns;
        let run = &self.open_nodes[from..];
        let mut store = |run: &[Node]| {
            nodes.extend_from_slice(run);
            Branch { word: None, start: narrow(nodes.len() - run.len()), len: narrow(run.len()) }
        };
        let words_of = |group: &Group| &branches[group.start.into()..][..group.len.into()];
        match run {
            [] => {}
            [Node::Word(word), rest @ ..] => self.open_branches.push(Branch { word: Some(*word), ..store(rest) }),
            [Node::Group(group), rest @ ..]
                if group.wordless == 0
                    && group.len <= MOST_SPREAD
                    && words_of(group).iter().all(|word| word.len == 0) =>
            {
                let rest = store(rest);
                self.open_branches.extend(words_of(group).iter().map(|first| Branch { word: first.word, ..rest }));
            }
            _ => self.open_branches.push(store(run)),
        }
        self.open_nodes.truncate(from);
    }

    fn close_group(&mut self, from: usize) -> Group {
        let own = &mut self.open_branches[from..];
        own.sort_unstable_by_key(|branch| branch.word);
        let wordless = narrow(own.partition_point(|branch| branch.word.is_none()));
        let sieve = own.iter().filter_map(|branch| branch.word).fold(0, |sieve, word| sieve | sieve_bit(word));
        let group = Group { start: narrow(self.patterns.branches.len()), wordless, len: narrow(own.len()), sieve };
        self.patterns.branches.extend(self.open_branches.drain(from..));
        group
    }
}

fn narrow(count: usize) -> u16 {
    count.try_into().expect("a cue file has fewer than 65,536 nodes and branches")
}

/// The regular spellings of a verb's forms. Those that are no words do no harm.
fn inflections(word: &str) -> impl Iterator<Item = u32> {
    let (stem, last) = word.split_at(word.len() - 1);
    let endings: &[[&str; 3]] = match last {
        "e" => &[["e", "", ""], ["e", "", "s"], ["e", "", "d"], ["", "", "ing"]],
        "y" => &[["y", "", ""], ["y", "", "ing"], ["i", "", "es"], ["i", "", "ed"]],
        _ => &[[last, "", ""], [last, "", "s"], [last, "", "ed"], [last, "", "ing"], [last, last, "ing"]],
    };
    endings
        .iter()
        .map(|[link, doubled, ending]| joined_id(&[stem, link, doubled, ending]))
        .collect::<Vec<_>>()
        .into_iter()
}
