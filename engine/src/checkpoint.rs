//! Reading a sentence-transformers model (BERT, XLM-RoBERTa or ModernBERT) and writing its prepared form.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use kitoken::{Definition, InsertionPosition};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::encoder::Encoder;
use crate::prepared::{self, CENTRE, Draft, Modern, Prepared, SPEC, Spec};

const MOST_TOKENS: usize = 512;
/// With a wider range, the 8-bit kernels of older x64 processors overflow.
const WEIGHT_LIMIT: f32 = 63.0;

/// Our name for each part of a layer, and the tensors that are stacked to make it.
type Parts = [(&'static str, &'static [&'static str]); 6];

const BERT_LAYER: Parts = [
    ("qkv", &["attention.self.query", "attention.self.key", "attention.self.value"]),
    ("mix", &["attention.output.dense"]),
    ("up", &["intermediate.dense"]),
    ("down", &["output.dense"]),
    ("attention_norm", &["attention.output.LayerNorm"]),
    ("feed_norm", &["output.LayerNorm"]),
];
const MODERN_LAYER: Parts = [
    ("qkv", &["attn.Wqkv"]),
    ("mix", &["attn.Wo"]),
    ("up", &["mlp.Wi"]),
    ("down", &["mlp.Wo"]),
    ("attention_norm", &["attn_norm"]),
    ("feed_norm", &["mlp_norm"]),
];

#[derive(Deserialize)]
struct Kind {
    model_type: String,
}

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    norm_eps: Option<f32>,
    layer_norm_eps: Option<f32>,
    #[serde(alias = "hidden_activation")]
    hidden_act: String,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_cls_token: bool,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read =
        || Ok::<_, anyhow::Error>(serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?);
    read().with_context(|| path.display().to_string())
}

struct Weights<'a>(SafeTensors<'a>);

impl Weights<'_> {
    /// The values of a tensor, and the length of its rows.
    fn get(&self, name: &str) -> Result<(Vec<f32>, usize)> {
        let tensor = self.0.tensor(name).context("model.safetensors does not fit config.json")?;
        let halves = tensor.data().as_chunks().0.iter();
        let values = match tensor.dtype() {
            Dtype::F32 => bytemuck::pod_collect_to_vec(tensor.data()),
            Dtype::BF16 => halves.map(|bytes| bf16::from_le_bytes(*bytes).to_f32()).collect(),
            Dtype::F16 => halves.map(|bytes| f16::from_le_bytes(*bytes).to_f32()).collect(),
            other => bail!("{name} has the unsupported type {other}"),
        };
        Ok((values, tensor.shape().last().copied().unwrap_or_default().max(1)))
    }

    fn stacked(&self, names: impl Iterator<Item = String>) -> Result<(Vec<f32>, usize)> {
        let mut parts = names.map(|name| self.get(&name));
        parts.try_fold((Vec::new(), 0), |(all, _), part| part.map(|(values, row)| ([all, values].concat(), row)))
    }

    /// Adds one part of the network. Biases, and a ModernBERT's very first norm, may be absent.
    fn copy(&self, draft: &mut Draft, ours: &str, prefix: &str, theirs: &[&str]) -> Result<()> {
        let all = |kind| self.stacked(theirs.iter().map(|name| format!("{prefix}{name}.{kind}")));
        match all("weight") {
            Ok((values, _)) if ours.ends_with("norm") => draft.add_floats(ours, &values),
            Ok((values, columns)) => draft.add_quantized(ours, &values, columns, WEIGHT_LIMIT),
            Err(_) if ours == "0.attention_norm" => {}
            Err(error) => return Err(error),
        }
        if let Ok((bias, _)) = all("bias") {
            draft.add_floats(&format!("{ours}.bias"), &bias);
        }
        Ok(())
    }

    /// `first_position` is where a BERT's table of positions starts.
    fn copy_all(&self, draft: &mut Draft, spec: &Spec, first_position: usize) -> Result<()> {
        let (words, layers, parts) = if spec.modern.is_some() {
            self.copy(draft, "first_norm", "", &["embeddings.norm"])?;
            self.copy(draft, "last_norm", "", &["final_norm"])?;
            ("embeddings.tok_embeddings.weight", "layers", MODERN_LAYER)
        } else {
            self.copy(draft, "first_norm", "", &["embeddings.LayerNorm"])?;
            let (positions, _) = self.get("embeddings.position_embeddings.weight")?;
            let (types, _) = self.get("embeddings.token_type_embeddings.weight")?;
            let pairs = positions.iter().zip(types.iter().take(spec.width).cycle()).skip(first_position * spec.width);
            draft.add_floats("positions", &pairs.map(|(position, kind)| position + kind).collect::<Vec<_>>());
            ("embeddings.word_embeddings.weight", "encoder.layer", BERT_LAYER)
        };
        let (words, width) = self.get(words)?;
        ensure!(width == spec.width && width.is_multiple_of(spec.heads), "model.safetensors does not fit config.json");
        draft.add_quantized("words", &words, width, i8::MAX.into());
        for layer in 0..spec.layers {
            for (ours, theirs) in parts {
                self.copy(draft, &format!("{layer}.{ours}"), &format!("{layers}.{layer}."), theirs)?;
            }
        }
        Ok(())
    }
}

fn bracket(tokenizer: &Definition, positions: [InsertionPosition; 2]) -> Result<u32> {
    let template = tokenizer.config.templates.iter().find(|template| positions.contains(&template.position));
    let token = template.and_then(|it| tokenizer.specials.iter().find(|token| token.bytes == it.content.as_bytes()));
    Ok(token.context("tokenizer.json does not say which tokens open and close a text")?.id)
}

pub fn prepare(folder: &Path, file: &Path) -> Result<()> {
    let config_file = folder.join("config.json");
    let (modern, first_position) = match &*read_json::<Kind>(&config_file)?.model_type {
        "modernbert" => (Some(read_json::<Modern>(&config_file)?), 0),
        "bert" => (None, 0),
        "xlm-roberta" | "roberta" => (None, 2),
        other => bail!("it is a `{other}` model, and only bert, roberta, xlm-roberta and modernbert are supported"),
    };
    let config: Config = read_json(&config_file)?;
    ensure!(["gelu", "silu"].contains(&&*config.hidden_act), "the activation `{}` is not supported", config.hidden_act);
    let tokenizer = Definition::from_tokenizers_file(folder.join("tokenizer.json")).context("tokenizer.json")?;
    let bytes = prepared::map(&folder.join("model.safetensors"))?;
    let spec = Spec {
        fingerprint: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes)),
        width: config.hidden_size,
        heads: config.num_attention_heads,
        layers: config.num_hidden_layers,
        epsilon: config.norm_eps.or(config.layer_norm_eps).context("config.json gives no layer_norm_eps")?,
        is_silu: config.hidden_act == "silu",
        pools_first: read_json::<Pooling>(&folder.join("1_Pooling").join("config.json"))?.pooling_mode_cls_token,
        brackets: [
            bracket(&tokenizer, [InsertionPosition::SequenceStart, InsertionPosition::SubSequenceStart])?,
            bracket(&tokenizer, [InsertionPosition::SequenceEnd, InsertionPosition::SubSequenceEnd])?,
        ],
        most_tokens: config.max_position_embeddings.saturating_sub(first_position).min(MOST_TOKENS),
        modern,
    };

    let mut draft = Draft::default();
    let weights = Weights(SafeTensors::deserialize(&bytes).context("model.safetensors")?);
    weights.copy_all(&mut draft, &spec, first_position)?;
    draft.add_bytes(SPEC, serde_json::to_vec(&spec)?);
    crate::tokenizer::prepare(tokenizer, &mut draft);
    let centre = Encoder::load(&Prepared::read(&draft.to_bytes()?)?)?.centre_of_noise()?;
    ensure!(centre.iter().all(|value| value.is_finite()), "model.safetensors holds values that are not numbers");
    draft.add_floats(CENTRE, &centre);
    fs::write(file, draft.to_bytes()?).with_context(|| file.display().to_string())
}
