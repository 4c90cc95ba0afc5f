//! Matches compiled cues against tokens. A regex set of this size takes tens of milliseconds to compile, which a hook
//! cannot spend. [`Patterns`] is built in one pass (see `notation`) and matches whole tokens, by backtracking that short
//! gaps keep bounded. An [`Index`] rules out most tokens of a sentence with one look-up each.

use std::ops::Range;

use super::token::{NAME, SYMBOL, Token};

/// How many tokens `..` and `...` may skip.
const NEAR: usize = 12;
const FAR: usize = 48;

/// Words of this many letters are seldom small talk.
const LONG_WORD: usize = 9;

/// A tokenized sentence.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
}

#[derive(Clone, Copy)]
pub enum Node {
    Word(u32),
    Group(Group),
    Optional(Group),
    Ahead(Group, bool),
    NotAfter(Group),
    /// A word that ends with these bytes, which are padded with zeros.
    Ending([u8; 4]),
    /// Nothing, before a token with this flag.
    Flagged(u8),
    Any,
    Name,
    Symbol,
    Echo,
    Number,
    Long,
    Near,
    Far,
    End,
}

/// A range of nodes, and the word before them if there is one.
#[derive(Clone, Copy, PartialEq)]
pub struct Branch {
    pub word: Option<u32>,
    pub start: u16,
    pub len: u16,
}

/// Alternatives: a range of branches, sorted by their words. The first `wordless` have none.
#[derive(Clone, Copy)]
pub struct Group {
    pub start: u16,
    pub wordless: u16,
    pub len: u16,
    /// A bit for each of the words, to skip most searches in a small group.
    pub sieve: u64,
}

pub fn sieve_bit(word: u32) -> u64 {
    1 << (word >> 26)
}

/// A compiled cue file.
#[derive(Default)]
pub struct Patterns {
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
}

/// A way into a branch: the flags that its first token needs.
#[derive(Clone, Copy, PartialEq)]
struct Entry {
    flags: u8,
    branch: Branch,
}

struct Worded {
    word: u32,
    /// The place of the word before it in the same slot, or [`NONE`].
    before: u16,
    entry: Entry,
}

/// The branches of one group, by the token that they can start at.
pub struct Index {
    /// For each slot of words, the flags that let a token in: any of them, or [`ALWAYS`].
    gate: [u8; GATE],
    /// Where each slot's last word is in `by_word`.
    last: [u16; GATE],
    by_word: Vec<Worded>,
    any_word: Vec<Entry>,
}

const GATE: usize = 1024;
const NONE: u16 = u16::MAX;
const ALWAYS: u8 = 0x80;

fn slot(id: u32) -> usize {
    (id >> 22) as usize
}

impl Index {
    #[inline]
    fn admits(&self, token: &Token) -> bool {
        self.gate[slot(token.id)] & (token.flags | ALWAYS) != 0
    }

    fn branches(&self, token: Token) -> impl Iterator<Item = Branch> {
        let at = |place: u16| self.by_word.get(usize::from(place));
        let in_slot = std::iter::successors(at(self.last[slot(token.id)]), move |worded| at(worded.before));
        let worded = in_slot.filter(move |worded| worded.word == token.id).map(|worded| &worded.entry);
        worded
            .chain(&self.any_word)
            .filter(move |entry| token.flags & entry.flags == entry.flags)
            .map(|entry| entry.branch)
    }
}

/// A quick test of whether the nodes can match at token `at`, for the many places that a gap offers.
#[inline]
fn may_open(nodes: &[Node], input: Input, at: usize) -> bool {
    let word = input.tokens.get(at).map(|token| token.id);
    match nodes.first() {
        Some(&Node::Word(id)) => word == Some(id),
        Some(Node::Group(group)) => group.wordless > 0 || word.is_some_and(|word| group.sieve & sieve_bit(word) != 0),
        _ => true,
    }
}

type Then<'a> = &'a mut dyn FnMut(usize) -> bool;

impl Patterns {
    pub fn branches_of(&self, group: Group) -> &[Branch] {
        &self.branches[group.start.into()..][..group.len.into()]
    }

    fn nodes_of(&self, branch: Branch) -> &[Node] {
        &self.nodes[branch.start.into()..][..branch.len.into()]
    }

    pub fn index(&self, group: Group) -> Index {
        let (mut by_word, mut any_word) = (Vec::new(), Vec::new());
        for &branch in self.branches_of(group) {
            self.openings(branch, 0, &mut |word, flags| match word {
                Some(word) => by_word.push(Worded { word, before: NONE, entry: Entry { flags, branch } }),
                None => any_word.push(Entry { flags, branch }),
            });
        }
        any_word.dedup();
        let key = |entry: &Entry| if entry.flags == 0 { ALWAYS } else { entry.flags };
        let mut gate = [any_word.iter().fold(0, |all, entry| all | key(entry)); GATE];
        // Each slot's words are chained, last first, so that nothing has to be sorted.
        let mut last = [NONE; GATE];
        for position in 0..by_word.len() {
            let Worded { word, entry, .. } = by_word[position];
            let head = &mut last[slot(word)];
            let before = by_word.get(usize::from(*head));
            if before.is_none_or(|before| before.word != word || before.entry != entry) {
                gate[slot(word)] |= key(&entry);
                by_word[position].before = std::mem::replace(head, position as u16);
            }
        }
        assert!(by_word.len() < NONE.into(), "a cue has fewer than 65,535 openings");
        Index { gate, last, by_word, any_word }
    }

    /// Reports each word that the branch can start with (`None` for any), and the flags that it then needs.
    fn openings(&self, branch: Branch, mut flags: u8, report: &mut dyn FnMut(Option<u32>, u8)) {
        if branch.word.is_some() {
            return report(branch.word, flags);
        }
        for node in self.nodes_of(branch) {
            match *node {
                Node::Flagged(flag) => flags |= flag,
                Node::Ahead(..) | Node::NotAfter(_) => {}
                Node::Optional(group) | Node::Group(group) => {
                    self.branches_of(group).iter().for_each(|&inner| self.openings(inner, flags, report));
                    if matches!(node, Node::Group(_)) {
                        return;
                    }
                }
                Node::Word(word) => return report(Some(word), flags),
                Node::Name | Node::Number => return report(None, flags | NAME),
                Node::Symbol => return report(None, flags | SYMBOL),
                _ => break,
            }
        }
        report(None, flags);
    }

    /// Where the longest match that starts at token `at` ends.
    #[inline]
    pub fn longest(&self, index: &Index, input: Input, at: usize) -> Option<usize> {
        input.tokens.get(at).filter(|token| index.admits(token))?;
        let mut longest = None;
        self.start(index, input, at, &mut |end| {
            longest = longest.max(Some(end));
            false
        });
        longest
    }

    /// The first token of `starts` at which a match starts.
    #[inline]
    pub fn find(&self, index: &Index, input: Input, starts: Range<usize>) -> Option<usize> {
        let tokens = input.tokens.get(starts.start..starts.end.min(input.tokens.len()))?;
        let mut admitted = tokens.iter().zip(starts).filter(|(token, _)| index.admits(token)).map(|(_, at)| at);
        admitted.find(|&at| self.start(index, input, at, &mut |_| true))
    }

    /// Offers the end of each match to `then`, until it accepts one.
    fn start(&self, index: &Index, input: Input, at: usize, then: Then) -> bool {
        let mut branches = index.branches(input.tokens[at]);
        branches.any(|branch| self.run(self.nodes_of(branch), input, at + usize::from(branch.word.is_some()), then))
    }

    fn enter(&self, group: Group, input: Input, at: usize, then: Then) -> bool {
        let (wordless, worded) = self.branches_of(group).split_at(group.wordless.into());
        let word = input.tokens.get(at).map(|token| token.id);
        let may_have = word.is_some_and(|word| group.sieve & sieve_bit(word) != 0);
        let from = if may_have { worded.partition_point(|branch| branch.word < word) } else { worded.len() };
        let mut same = worded[from..].iter().take_while(|branch| branch.word == word);
        same.any(|&branch| self.run(self.nodes_of(branch), input, at + 1, then))
            || wordless.iter().any(|&branch| self.run(self.nodes_of(branch), input, at, then))
    }

    fn run(&self, mut nodes: &[Node], input: Input, mut at: usize, then: Then) -> bool {
        while let Some((node, rest)) = nodes.split_first() {
            let token = input.tokens.get(at);
            let word = || token.filter(|token| !token.is_break());
            let spelling = || word().map_or(&[][..], |word| &input.text.as_bytes()[word.start.into()..word.end.into()]);
            let mut go_on = |at| self.run(rest, input, at, then);
            let (fits, length) = match *node {
                Node::Word(id) => (token.is_some_and(|token| token.id == id), 1),
                Node::Any => (word().is_some(), 1),
                Node::Name => (token.is_some_and(|token| token.is(NAME)), 1),
                Node::Symbol => (token.is_some_and(|token| token.is(SYMBOL)), 1),
                Node::Echo => (at >= 2 && word().is_some_and(|word| word.id == input.tokens[at - 2].id), 1),
                Node::Number => (spelling().first().is_some_and(u8::is_ascii_digit), 1),
                Node::Long => (spelling().len() >= LONG_WORD, 1),
                Node::Ending(padded) => {
                    let ending = &padded[..padded.iter().position(|&byte| byte == 0).unwrap_or(padded.len())];
                    let is_noun = spelling().ends_with(b"thing") || spelling() == b"string";
                    (spelling().len() > ending.len() + 1 && spelling().ends_with(ending) && !is_noun, 1)
                }
                Node::Flagged(flag) => (token.is_some_and(|token| token.is(flag)), 0),
                Node::End => (word().is_none(), 0),
                Node::Ahead(group, wanted) => (self.enter(group, input, at, &mut |_| true) == wanted, 0),
                Node::NotAfter(group) => (at == 0 || !self.enter(group, input, at - 1, &mut |_| true), 0),
                Node::Group(group) => return self.enter(group, input, at, &mut go_on),
                Node::Optional(group) if self.enter(group, input, at, &mut go_on) => return true,
                Node::Optional(_) => (true, 0),
                Node::Near => {
                    let words = input.tokens[at..].iter().take(NEAR).take_while(|token| !token.is_break()).count();
                    return (at..=at + words).filter(|&at| may_open(rest, input, at)).any(go_on);
                }
                Node::Far => {
                    return (at..=input.tokens.len().min(at + FAR)).filter(|&at| may_open(rest, input, at)).any(go_on);
                }
            };
            if !fits {
                return false;
            }
            (nodes, at) = (rest, at + length);
        }
        then(at)
    }
}
