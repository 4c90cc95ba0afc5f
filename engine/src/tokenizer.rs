//! Texts to tokens. Building a tokenizer's tables takes longer than embedding a query, so the vocabulary stays in the
//! mapped file, and each request gets a tokenizer with only the pieces that could occur in it. Its cuts are the same.

use anyhow::{Context, Result};
use kitoken::{Definition, Kitoken, Model, SpecialTokenKind, Token};
use rayon::prelude::*;

use crate::prepared::{DAMAGED, Draft, Prepared};

pub struct Tokenizer<'a> {
    /// All but the vocabulary.
    rules: Definition,
    /// The pieces end to end, and the id and length of each.
    pieces: &'a [u8],
    table: &'a [[u8; 8]],
    /// A unigram model's.
    scores: Vec<f32>,
}

pub fn prepare(mut rules: Definition, draft: &mut Draft) {
    let vocabulary = std::mem::take(rules.model.vocab_mut());
    let table: Vec<[u32; 2]> = vocabulary.iter().map(|token| [token.id, token.bytes.len() as u32]).collect();
    draft.add_bytes("pieces.table", bytemuck::cast_slice(&table).to_vec());
    draft.add_bytes("pieces", vocabulary.into_iter().flat_map(|token| token.bytes).collect());
    if let Model::Unigram { scores, .. } = &mut rules.model {
        draft.add_floats("pieces.scores", &std::mem::take(scores));
    }
    // A user's `</s>` is text like any other.
    rules.specials.retain(|special| special.kind == SpecialTokenKind::Unknown);
    draft.add_bytes("tokenizer", rules.to_vec());
}

impl<'a> Tokenizer<'a> {
    pub fn load(model: &Prepared<'a>) -> Result<Self> {
        Ok(Self {
            rules: Definition::from_slice(model.bytes("tokenizer")?).context(DAMAGED)?,
            pieces: model.bytes("pieces")?,
            table: model.bytes("pieces.table")?.as_chunks().0,
            scores: model.floats("pieces.scores"),
        })
    }

    pub fn encode(&self, texts: &[String]) -> Result<Vec<Vec<u32>>> {
        let tokenizer = self.for_texts(texts)?;
        Ok(texts.par_iter().map(|text| tokenizer.encode(text, false)).collect::<Result<_, _>>()?)
    }

    /// A piece can occur only if each pair of neighbouring bytes in it does.
    fn for_texts(&self, texts: &[String]) -> Result<Kitoken> {
        let pair = |bytes: &[u8]| usize::from(bytes[0]) << 8 | usize::from(bytes[1]);
        let mut occurs = vec![false; 1 << 16];
        for mut text in texts.iter().map(Into::into) {
            self.rules.config.normalize(&mut text, 0..usize::MAX);
            text.as_bytes().windows(2).for_each(|bytes| occurs[pair(bytes)] = true);
        }
        let (mut rules, mut rest) = (self.rules.clone(), self.pieces);
        for (number, entry) in self.table.iter().enumerate() {
            let [id, length]: [u32; 2] = bytemuck::cast(*entry);
            let piece = rest.split_off(..length as usize).context(DAMAGED)?;
            // WordPiece marks the inside of a word so.
            if piece.strip_prefix(b"##").unwrap_or(piece).windows(2).all(|bytes| occurs[pair(bytes)]) {
                rules.model.vocab_mut().push(Token { id, bytes: piece.to_vec() });
                if let Model::Unigram { scores, .. } = &mut rules.model {
                    scores.extend(self.scores.get(number));
                }
            }
        }
        Ok(Kitoken::from_definition(rules)?)
    }
}
