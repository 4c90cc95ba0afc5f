//! The notation of the cue files and its matcher. A regex set of this size takes tens of milliseconds to compile,
//! which a hook cannot spend; this compiles in one pass and matches whole tokens.
//!
//! A file is a list of sections. `name =` opens one, and each indented line is a pattern of it:
//!
//! | Notation | Matches |
//! |---|---|
//! | `word`, `汉字` | that word (lower case, no apostrophe), those characters |
//! | `word+` | the word, or its -s, -ed or -ing form |
//! | `a \| b`, `(a \| b)`, `[a \| b]` | either; the square brackets are optional |
//! | `@name` | an earlier section |
//! | `!x`, `&x` | nothing, where `x` does not or does follow |
//! | `_`, `..`, `...` | any word; a few words of the same clause; anything in the sentence |
//! | `^`, `$` | the start of a clause (lead-ins aside); its end |
//! | `,` `:` `>` `"` | a pause; a colon; an arrow or equals sign; a quotation |
//! | `%`, `#`, `~ing`, `~ed`, `~s` | a name or code span; a number; a word with that ending |

use std::ops::Range;

use super::token::{ARROW, COLON, HAN, HEAD, NAME, PAUSE, QUOTE, Token, han_id, is_han, word_id};

/// How many tokens `..` and `...` may skip.
const NEAR: usize = 12;
const FAR: usize = 48;

/// A tokenized sentence, or its first part.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
}

#[derive(Clone, Copy)]
pub struct GroupId(usize);

#[derive(Clone, Copy)]
enum Node {
    Word(u32),
    Group(GroupId),
    Optional(GroupId),
    Ahead(GroupId, bool),
    Ending(&'static str),
    Any,
    Name,
    Number,
    Near,
    Far,
    Head,
    End,
}

/// A bit for each token that can come first, so that most places are ruled out by one test.
#[derive(Clone, Copy, Default)]
struct Openers {
    anywhere: [u64; 16],
    at_head: [u64; 16],
}

impl Openers {
    fn slot(id: u32) -> (usize, u64) {
        ((id >> 28) as usize, 1 << (id & 63))
    }

    fn admit(&self, token: &Token) -> bool {
        let (slot, bit) = Self::slot(token.id);
        (if token.is(HEAD) { &self.at_head } else { &self.anywhere })[slot] & bit != 0
    }

    fn add_word(&mut self, id: u32, anchored: bool) {
        let (slot, bit) = Self::slot(id);
        self.at_head[slot] |= bit;
        self.anywhere[slot] |= if anchored { 0 } else { bit };
    }

    fn add(&mut self, other: &Self, anchored: bool) {
        for slot in 0..self.anywhere.len() {
            self.at_head[slot] |= other.at_head[slot];
            self.anywhere[slot] |= if anchored { 0 } else { other.anywhere[slot] };
        }
    }
}

/// Alternatives, each a run of nodes.
#[derive(Default)]
struct Group {
    openers: Openers,
    /// Those that begin with a word, sorted by it, and without it.
    by_word: Vec<(u32, Range<u32>)>,
    others: Vec<(Openers, Range<u32>)>,
}

/// A compiled cue file.
#[derive(Default)]
pub struct Patterns {
    nodes: Vec<Node>,
    groups: Vec<Group>,
    sections: Vec<(&'static str, GroupId)>,
}

impl Patterns {
    /// Panics on a fault in `source`, which is part of the program.
    pub fn compile(source: &'static str) -> Self {
        let mut patterns = Self::default();
        let mut rest = source;
        while let Some((before, body)) = rest.split_once(" =\n") {
            rest = body;
            let group = patterns.group(&mut rest, &mut Vec::new());
            patterns.sections.push((before.rsplit('\n').next().unwrap_or(before), group));
        }
        patterns
    }

    pub fn section(&self, name: &str) -> GroupId {
        let found = self.sections.iter().find(|(known, _)| *known == name);
        found.unwrap_or_else(|| panic!("no cue section named {name}")).1
    }

    /// Reads alternatives up to a closing bracket or the end of the section.
    fn group(&mut self, rest: &mut &'static str, run: &mut Vec<Node>) -> GroupId {
        let (mut group, base) = (Group::default(), run.len());
        loop {
            *rest = rest.trim_start_matches(' ');
            match rest.as_bytes().first() {
                Some(&end @ (b'|' | b'\n' | b')' | b']')) => {
                    *rest = &rest[1..];
                    self.add_alternative(&mut group, &run[base..]);
                    run.truncate(base);
                    if end != b'|' && !(end == b'\n' && rest.starts_with(' ')) {
                        break;
                    }
                }
                _ => {
                    let node = self.node(rest, run);
                    run.push(node);
                }
            }
        }
        group.by_word.sort_unstable_by_key(|(id, _)| *id);
        self.push(group)
    }

    fn node(&mut self, rest: &mut &'static str, run: &mut Vec<Node>) -> Node {
        if rest.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            let word = take_word(rest);
            let Some(after) = rest.strip_prefix('+') else { return Node::Word(word_id(word.as_bytes())) };
            *rest = after;
            let mut group = Group::default();
            inflections(word).for_each(|id| self.add_alternative(&mut group, &[Node::Word(id)]));
            group.by_word.sort_unstable_by_key(|(id, _)| *id);
            return Node::Group(self.push(group));
        }
        let sign = rest.chars().next().expect("a cue file ends with a line break");
        *rest = &rest[sign.len_utf8()..];
        match sign {
            '(' => Node::Group(self.group(rest, run)),
            '[' => Node::Optional(self.group(rest, run)),
            '@' => Node::Group(self.section(take_word(rest))),
            '~' => Node::Ending(take_word(rest)),
            '!' | '&' => {
                let (mut group, node) = (Group::default(), self.node(rest, run));
                self.add_alternative(&mut group, &[node]);
                Node::Ahead(self.push(group), sign == '&')
            }
            '.' => {
                let far = rest.starts_with("..");
                *rest = rest.trim_start_matches('.');
                if far { Node::Far } else { Node::Near }
            }
            '_' => Node::Any,
            '%' => Node::Name,
            '#' => Node::Number,
            '^' => Node::Head,
            '$' => Node::End,
            ',' => Node::Word(PAUSE),
            ':' => Node::Word(COLON),
            '>' => Node::Word(ARROW),
            '"' => Node::Word(QUOTE),
            _ if is_han(sign) => Node::Word(han_id(sign)),
            _ => panic!("unknown sign {sign} in a cue"),
        }
    }

    fn push(&mut self, group: Group) -> GroupId {
        self.groups.push(group);
        GroupId(self.groups.len() - 1)
    }

    fn add_alternative(&mut self, group: &mut Group, run: &[Node]) {
        let mut store = |nodes: &[Node]| {
            self.nodes.extend_from_slice(nodes);
            (self.nodes.len() - nodes.len()) as u32..self.nodes.len() as u32
        };
        if let [Node::Word(id), rest @ ..] = run {
            group.openers.add_word(*id, false);
            group.by_word.push((*id, store(rest)));
        } else if !run.is_empty() {
            let (nodes, openers) = (store(run), self.openers(run));
            group.openers.add(&openers, false);
            group.others.push((openers, nodes));
        }
    }

    fn openers(&self, run: &[Node]) -> Openers {
        let (mut openers, mut anchored) = (Openers::default(), false);
        for node in run {
            match *node {
                Node::Head => anchored = true,
                Node::Ahead(..) => {}
                Node::Optional(id) => openers.add(&self.groups[id.0].openers, anchored),
                Node::Group(id) => {
                    openers.add(&self.groups[id.0].openers, anchored);
                    return openers;
                }
                Node::Word(id) => {
                    openers.add_word(id, anchored);
                    return openers;
                }
                _ => break,
            }
        }
        openers.add(&Openers { anywhere: [!0; 16], at_head: [!0; 16] }, anchored);
        openers
    }

    /// Where the longest match that starts at token `at` ends.
    pub fn longest(&self, id: GroupId, input: Input, at: usize) -> Option<usize> {
        let mut longest = None;
        self.enter(id, input, at, &mut |end| {
            longest = longest.max(Some(end));
            false
        });
        longest
    }

    /// The first token of `starts` at which a match starts.
    pub fn find(&self, id: GroupId, input: Input, mut starts: Range<usize>) -> Option<usize> {
        let openers = &self.groups[id.0].openers;
        starts.find(|&at| {
            input.tokens.get(at).is_some_and(|t| openers.admit(t)) && self.enter(id, input, at, &mut |_| true)
        })
    }

    /// Offers the end of each match to `then`, until it accepts one.
    fn enter(&self, id: GroupId, input: Input, at: usize, then: &mut dyn FnMut(usize) -> bool) -> bool {
        let group = &self.groups[id.0];
        let nodes = |range: &Range<u32>| &self.nodes[range.start as usize..range.end as usize];
        let token = input.tokens.get(at);
        if let Some(token) = token {
            if !group.openers.admit(token) {
                return false;
            }
            let from = group.by_word.partition_point(|(id, _)| *id < token.id);
            let mut same = group.by_word[from..].iter().take_while(|(id, _)| *id == token.id);
            if same.any(|(_, rest)| self.run(nodes(rest), input, at + 1, then)) {
                return true;
            }
        }
        let mut others = group.others.iter().filter(|(openers, _)| token.is_none_or(|token| openers.admit(token)));
        others.any(|(_, run)| self.run(nodes(run), input, at, then))
    }

    fn run(&self, nodes: &[Node], input: Input, at: usize, then: &mut dyn FnMut(usize) -> bool) -> bool {
        let Some((node, rest)) = nodes.split_first() else { return then(at) };
        let token = input.tokens.get(at);
        let word = token.filter(|token| !token.is_break());
        let spelling = || word.map_or("", |word| &input.text[word.start.into()..word.end.into()]);
        let mut go_on = |at| self.run(rest, input, at, then);
        match *node {
            Node::Word(id) => token.is_some_and(|token| token.id == id) && go_on(at + 1),
            Node::Group(id) => self.enter(id, input, at, &mut go_on),
            Node::Optional(id) => self.enter(id, input, at, &mut go_on) || go_on(at),
            Node::Ahead(id, wanted) => self.enter(id, input, at, &mut |_| true) == wanted && go_on(at),
            Node::Ending(ending) => {
                spelling().len() > ending.len() + 1 && spelling().ends_with(ending) && go_on(at + 1)
            }
            Node::Any => word.is_some() && go_on(at + 1),
            Node::Name => word.is_some_and(|word| word.is(NAME) && !word.is(HAN)) && go_on(at + 1),
            Node::Number => spelling().starts_with(|c: char| c.is_ascii_digit()) && go_on(at + 1),
            Node::Head => token.is_some_and(|token| token.is(HEAD)) && go_on(at),
            Node::End => word.is_none() && go_on(at),
            Node::Near => {
                let words = input.tokens[at..].iter().take(NEAR).take_while(|token| !token.is_break()).count();
                (at..=at + words).any(go_on)
            }
            Node::Far => (at..=input.tokens.len().min(at + FAR)).any(go_on),
        }
    }
}

fn take_word(rest: &mut &'static str) -> &'static str {
    let end = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'/'));
    let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
    *rest = after;
    word
}

/// Every regular spelling of a verb's forms. Those that are no words do no harm.
fn inflections(word: &str) -> impl Iterator<Item = u32> {
    let (stem, last) = word.split_at(word.len() - 1);
    let forms = match last {
        "e" => [["e", ""], ["e", "s"], ["e", "d"], ["", "ing"], ["e", "ing"], ["e", "n"]],
        "y" => [["y", ""], ["y", "s"], ["y", "ed"], ["y", "ing"], ["i", "es"], ["i", "ed"]],
        _ => [[last, ""], [last, "s"], [last, "es"], [last, "ed"], [last, "ing"], [last, last]],
    };
    let doubled = [[last, last, "ed"], [last, last, "ing"]].map(move |parts| [stem, parts[0], parts[1], parts[2]]);
    let plain = forms.map(move |[link, ending]| [stem, link, ending, ""]);
    plain.into_iter().chain(doubled).map(|parts| super::token::joined_id(&parts))
}
