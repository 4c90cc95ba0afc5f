//! jieba without its start-up cost. Loading the whole dictionary takes about 100 ms and 50 MB, so a [`Segmenter`]
//! starts empty and learns only the words that could occur in the text at hand. The cuts are identical.

use foldhash::HashSet;
use fst::raw::{Fst, Node, Output};
use jieba_rs::Jieba;
use once_cell::sync::Lazy;

static DICTIONARY: Lazy<Fst<&[u8]>> = Lazy::new(|| {
    Fst::new(&include_bytes!(concat!(env!("OUT_DIR"), "/dictionary.fst"))[..]).expect("build.rs wrote a valid fst")
});
const TOTAL_FREQUENCY: usize = include!(concat!(env!("OUT_DIR"), "/dictionary-total.rs"));
/// Carries the frequency of all words not learnt yet, since jieba's probabilities depend on the total.
const UNMATCHABLE: &str = "\u{1}";

pub struct Segmenter {
    jieba: Jieba,
    /// Pairs of characters whose words are all known; a character paired with NUL stands for itself alone.
    learnt: HashSet<(char, char)>,
    learnt_frequency: usize,
}

impl Default for Segmenter {
    fn default() -> Self {
        let mut jieba = Jieba::empty();
        jieba.add_word(UNMATCHABLE, Some(TOTAL_FREQUENCY), None);
        Self { jieba, learnt: HashSet::default(), learnt_frequency: 0 }
    }
}

impl Segmenter {
    /// The words of a run of Han characters.
    pub fn cut<'a>(&mut self, run: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.learn(run);
        self.jieba.cut(run, true).into_iter().map(|token| token.word)
    }

    /// The words of a run of Han characters, each after the shorter words inside it.
    pub fn cut_for_search<'a>(&mut self, run: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.learn(run);
        self.jieba.cut_for_search(run, true).into_iter().map(|token| token.word)
    }

    fn learn(&mut self, run: &str) {
        let before = self.learnt_frequency;
        let mut chars = run.chars().peekable();
        while let Some(first) = chars.next() {
            let second = chars.peek().copied().unwrap_or('\0');
            if !self.learnt.insert((first, second)) {
                continue;
            }
            if second == '\0' || self.learnt.insert((first, '\0')) {
                self.learn_prefix(first.to_string(), false);
            }
            if second != '\0' {
                self.learn_prefix(String::from_iter([first, second]), true);
            }
        }
        if self.learnt_frequency != before {
            self.jieba.add_word(UNMATCHABLE, Some(TOTAL_FREQUENCY - self.learnt_frequency), None);
        }
    }

    fn learn_prefix(&mut self, prefix: String, with_longer: bool) {
        let found = prefix.bytes().try_fold((DICTIONARY.root(), Output::zero()), |(node, output), byte| {
            let step = node.transition(node.find_input(byte)?);
            Some((DICTIONARY.node(step.addr), output.cat(step.out)))
        });
        if let Some((node, output)) = found {
            self.learn_from(node, output, &mut prefix.into_bytes(), with_longer);
        }
    }

    fn learn_from(&mut self, node: Node, output: Output, word: &mut Vec<u8>, with_longer: bool) {
        if node.is_final() {
            let frequency = output.cat(node.final_output()).value() as usize;
            self.jieba.add_word(&String::from_utf8_lossy(word), Some(frequency), None);
            self.learnt_frequency += frequency;
        }
        for step in node.transitions().take_while(|_| with_longer) {
            word.push(step.inp);
            self.learn_from(DICTIONARY.node(step.addr), output.cat(step.out), word, true);
            word.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    static WHOLE: Lazy<Jieba> = Lazy::new(Jieba::new);

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn cuts_as_the_whole_dictionary_does(
            runs in prop::collection::vec("(数据库|中华人民共和国|用户|身份|研究生命|[的了在是大学生活动作用户网易杭研]|[\u{4E00}-\u{9FFF}]){1,12}", 1..5)
        ) {
            let mut segmenter = Segmenter::default();
            for run in &runs {
                let expected: Vec<_> = WHOLE.cut_for_search(run, true).into_iter().map(|token| token.word).collect();
                prop_assert_eq!(segmenter.cut_for_search(run).collect::<Vec<_>>(), expected);
            }
        }
    }
}
