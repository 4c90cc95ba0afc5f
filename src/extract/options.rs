//! The options that the agent laid out, and which of them a reply points at ("B", "the second one", "方案二").

use super::cues::Cue;
use super::phrase::Phrase;
use super::wording;

const ORDINALS: [&[&str]; 5] = [
    &["1", "a", "first", "1st", "former", "一", "前"],
    &["2", "b", "second", "2nd", "two", "二"],
    &["3", "c", "third", "3rd", "three", "三"],
    &["4", "d", "fourth", "4th", "four", "四"],
    &["5", "e", "fifth", "5th", "five", "五"],
];
const LAST: [&str; 3] = ["last", "latter", "后"];
const LABELS: [&str; 8] = ["option", "approach", "plan", "alternative", "方案", "选项", "方式", "思路"];

/// One option, and the turn that it is in.
pub struct Listed {
    pub index: usize,
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum Pick {
    Nth(usize),
    Last,
}

impl Pick {
    /// The pick in a reply's sentence, and the token after it.
    pub fn in_reply(reply: &Phrase) -> Option<(Self, usize)> {
        let start = reply.find(Cue::Pick, reply.all())?;
        let end = reply.end_of(Cue::Pick, start)?;
        let pick = (start..end).find_map(|at| {
            let word = reply.spelling(at).to_lowercase();
            let last = LAST.contains(&word.as_str()).then_some(Self::Last);
            last.or_else(|| ordinal(&word).map(Self::Nth))
        });
        // "One" is a number only where no other word is: "option one", but "the second one".
        Some((pick.unwrap_or(Self::Nth(0)), end))
    }

    pub fn of(self, options: &[Listed]) -> Option<&Listed> {
        match self {
            Self::Nth(number) => options.get(number),
            Self::Last => options.last(),
        }
    }
}

fn ordinal(word: &str) -> Option<usize> {
    ORDINALS.iter().position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
}

/// The last set of options in the agent's sentences: labelled ones, else a list, else the sides of "X or Y?".
pub fn listed(offer: &[(usize, Phrase)]) -> Vec<Listed> {
    let (mut labelled, mut bullets) = (Vec::new(), Vec::new());
    let mut last_bullet = None;
    for (position, (index, phrase)) in offer.iter().enumerate() {
        let place = phrase.sentence;
        let with_detail = |text: &str| {
            let detail = offer.get(position + 1).filter(|(_, next)| {
                let continues =
                    next.sentence.line == place.line || (phrase.introduces() && next.sentence.item.is_none());
                continues && labels(next).is_empty() && !next.is_question()
            });
            Listed { index: *index, text: detail.map_or(text.to_owned(), |(_, next)| wording::join(text, next.text())) }
        };
        let mut found = labels(phrase);
        found.extend(
            place
                .item
                .filter(|_| place.opens_line && found.is_empty())
                .and_then(ordinal)
                .map(|number| (number, phrase.text())),
        );
        for (number, text) in found {
            if number == 0 && !(labelled.len() > 1 && place.item.is_none() && phrase.is_question()) {
                labelled.clear();
            }
            if number == labelled.len() {
                labelled.push(with_detail(text));
            }
        }
        if place.item == Some("-") && place.opens_line {
            if last_bullet.replace((*index, place.paragraph)) != Some((*index, place.paragraph)) {
                bullets.clear();
            }
            bullets.push(with_detail(phrase.text()));
        }
    }
    [labelled, bullets]
        .into_iter()
        .find(|options| options.len() > 1)
        .unwrap_or_else(|| offer.iter().rev().find_map(sides).unwrap_or_default())
}

/// The options that a sentence labels, as in "Option A: …" or "(a) …, or (b) …".
fn labels<'a>(phrase: &Phrase<'a>) -> Vec<(usize, &'a str)> {
    let text = phrase.text();
    let marks: Vec<(usize, usize, usize)> = phrase
        .all()
        .filter_map(|at| {
            let (number, token) = (ordinal(phrase.spelling(at))?, phrase.tokens[at]);
            let before = text[..token.start.into()].trim_end_matches([' ', '*']);
            let after = &text[token.end.into()..];
            let label = LABELS.iter().find_map(|label| {
                let start = before.len().checked_sub(label.len())?;
                before.get(start..)?.eq_ignore_ascii_case(label).then_some(start)
            });
            let alone = token.is(super::token::HEAD) || at == 0 || before.ends_with(" or");
            let marked = alone
                && after.trim_start_matches('*').starts_with([')', '）', ':', '：', '、', '是', '.'])
                && phrase.spelling(at).chars().count() == 1;
            label.or(marked.then_some(before.len())).map(|start| (number, start, token.end.into()))
        })
        .collect();
    let ends = marks.iter().skip(1).map(|mark| mark.1).chain([text.len()]);
    let bodies =
        marks.iter().zip(ends).map(|(&(number, _, from), end)| (number, trim(text.get(from..end).unwrap_or(""))));
    bodies.filter(|(_, body)| body.chars().nth(1).is_some()).collect()
}

fn sides((index, phrase): &(usize, Phrase)) -> Option<Vec<Listed>> {
    let text = phrase.text_from(phrase.end_of(Cue::Offer, phrase.skip(&[Cue::Filler], 0)).unwrap_or(0));
    let text = text.rsplit([':', '：']).next().unwrap_or(text);
    let between = || text.split_once(" between ")?.1.split_once(" and ");
    let (first, second) = [" or ", "还是", "或者", "，要么", "，也可以"]
        .iter()
        .find_map(|word| text.split_once(word))
        .or_else(between)?;
    Some([first, second].map(|side| Listed { index: *index, text: trim(side).to_owned() }).into())
}

fn trim(body: &str) -> &str {
    let edge = [' ', '*', ':', '：', '.', '—', '–', '-', ',', '，', ';', '；', '、', '?', '？'];
    let body = body
        .trim_start_matches([')', '）'])
        .trim_matches(edge)
        .trim_start_matches('是')
        .trim_start_matches("is to ")
        .trim_start_matches("要么")
        .trim_start_matches("Either ");
    body.trim_end_matches(['(', '（', ' ']).trim_end_matches(" or").trim_end_matches("还是").trim_matches(edge)
}
