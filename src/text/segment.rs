//! jieba without its start-up cost. Loading the whole dictionary takes about 100 ms and 50 MB, so a [`Segmenter`]
//! starts empty and learns only the words that could occur in the text at hand. The cuts are identical.

use foldhash::HashSet;
use jieba_rs::Jieba;

use super::dictionary::{self, TOTAL_FREQUENCY};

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
            if second != '\0' && self.learnt.insert((first, '\0')) {
                self.learn_pair(first, '\0');
            }
            self.learn_pair(first, second);
        }
        if self.learnt_frequency != before {
            self.jieba.add_word(UNMATCHABLE, Some(TOTAL_FREQUENCY - self.learnt_frequency), None);
        }
    }

    fn learn_pair(&mut self, first: char, second: char) {
        for (word, frequency) in dictionary::words_from(first, second) {
            self.jieba.add_word(&word, Some(frequency), None);
            self.learnt_frequency += frequency;
        }
    }
}

#[cfg(test)]
mod tests {
    use once_cell::sync::Lazy;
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
