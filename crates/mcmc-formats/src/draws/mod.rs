//! The draws of any sampler, from one file or many.

mod repeats;
mod stan;
mod table;

use std::path::Path;

use foldhash::{HashMap, HashSet};
use ndarray::{Array3, ArrayView1, Ix3};

use crate::read::{Fault, Input, Parsed, excerpt, extension, refuse};
use crate::{ReadError, Separator, npy};

/// How to read [`DrawFiles`].
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOptions {
    /// Whether a table has a header row, if that is not to be told from the file.
    pub header: Option<bool>,
    /// What separates its columns, likewise.
    pub separator: Option<Separator>,
    /// How many draws to drop from the start of each chain, besides a warm-up that Stan marked.
    pub warmup: usize,
    /// Whether to cut all chains to the length of the shortest, rather than refuse them.
    pub truncate: bool,
}

/// The chains of some files, in the order of the files and then of their numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawFiles {
    /// The parameters, as the first file spells them. Sampler statistics are not among them.
    pub names: Vec<String>,
    /// Shaped (chain, draw, parameter), with each parameter's draws together in memory.
    pub draws: Array3<f64>,
    /// How many of the draws Stan marked as divergent, if it did mark them.
    pub divergences: Option<usize>,
    /// What the reader decided or passed over, for the user to see.
    pub notes: Vec<String>,
}

/// The content of one file.
#[derive(Default)]
struct Part {
    file: String,
    names: Vec<String>,
    /// Row after row.
    values: Vec<f64>,
    /// Each chain's label, and its rows in order.
    chains: Vec<(String, Vec<usize>)>,
    /// For each row, if the file says.
    divergent: Option<Vec<bool>>,
    notes: Vec<String>,
}

impl DrawFiles {
    /// Reads tables and `.npy` arrays, which may be compressed with gzip. `-` is standard input.
    ///
    /// # Errors
    /// Fails if a file cannot be read, is malformed or repeats the draws of another, or if the
    /// chains differ in their parameters or their length.
    pub fn read(paths: &[impl AsRef<Path>], options: DrawOptions) -> Result<Self, ReadError> {
        let mut parts: Vec<Part> = Vec::new();
        for path in paths {
            let mut part = Part::read(path.as_ref(), options)?;
            if let Some(first) = parts.first() {
                part.align(first).map_err(|fault| fault.in_file(&part.file))?;
            }
            parts.push(part);
        }
        let (all, mut seen) = (parts.iter().flat_map(|part| &part.notes), HashSet::default());
        let mut notes = all.filter(|note| seen.insert(*note)).cloned().collect();
        repeats::check(&parts, &mut notes)?;
        let length = common_length(&parts, options, &mut notes)?;

        let names = parts[0].names.clone();
        let chains = parts.iter().map(|part| part.chains.len()).sum();
        let mut draws =
            Array3::zeros((names.len(), chains, length - options.warmup)).permuted_axes([1, 2, 0]);
        let mut divergences = None;
        for ((part, _, rows), mut chain) in each_chain(&parts).zip(draws.outer_iter_mut()) {
            let rows = &rows[options.warmup..length];
            for (&row, mut draw) in rows.iter().zip(chain.outer_iter_mut()) {
                draw.assign(&ArrayView1::from(part.row(row)));
            }
            if let Some(divergent) = &part.divergent {
                *divergences.get_or_insert(0) += rows.iter().filter(|&&row| divergent[row]).count();
            }
        }
        Ok(Self { names, draws, divergences, notes })
    }
}

impl Part {
    fn read(path: &Path, options: DrawOptions) -> Result<Self, ReadError> {
        let input = Input::open(path)?;
        let file = input.name().to_owned();
        let part = if npy::is_npy(input.head()) || extension(path) == "npy" {
            input.parse_bytes(npy::is_npy, Self::from_npy)?
        } else {
            input.text()?.parse(|text| table::parse(text, options))?
        };
        Ok(Self { file, ..part })
    }

    fn from_npy(bytes: &[u8]) -> Parsed<Self> {
        let (array, _) = npy::read::<Ix3>(bytes, "draws have three axes (chain, draw, parameter)")?;
        let (chains, length, width) = array.dim();
        let rows = |chain: usize| (chain * length..(chain + 1) * length).collect();
        let swapped = "there are more chains than draws; are the axes (chain, draw, parameter)?";
        Ok(Self {
            names: numbered(width),
            values: array.iter().copied().collect(),
            chains: (0..chains).map(|chain| ((chain + 1).to_string(), rows(chain))).collect(),
            notes: Vec::from_iter((chains > length).then(|| swapped.into())),
            ..Self::default()
        })
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.names.len()..][..self.names.len()]
    }

    /// Puts the columns in the order of `first`.
    fn align(&mut self, first: &Self) -> Parsed<()> {
        if self.names == first.names {
            return Ok(());
        }
        let mut unused: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        let mut places = Vec::new();
        for name in &first.names {
            match unused.remove(name) {
                Some(place) => places.push(place),
                None => refuse!(None, "it lacks the column {} of {}", excerpt(name), first.file),
            }
        }
        if let Some(name) = self.names.iter().find(|name| unused.contains_key(name)) {
            refuse!(None, "its column {} is not in {}", excerpt(name), first.file);
        }
        let rows = self.values.chunks(places.len());
        self.values = rows.flat_map(|row| places.iter().map(|&place| row[place])).collect();
        self.names.clone_from(&first.names);
        Ok(())
    }
}

/// Names for parameters that have none.
fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("x{number}")).collect()
}

fn each_chain(parts: &[Part]) -> impl Iterator<Item = (&Part, &str, &[usize])> {
    parts
        .iter()
        .flat_map(|part| part.chains.iter().map(move |(label, rows)| (part, &**label, &**rows)))
}

fn common_length(
    parts: &[Part],
    options: DrawOptions,
    notes: &mut Vec<String>,
) -> Result<usize, ReadError> {
    let (Some((short, label, least)), Some((long, other, most))) = (
        each_chain(parts).min_by_key(|chain| chain.2.len()),
        each_chain(parts).max_by_key(|chain| chain.2.len()),
    ) else {
        return Err(Fault::new(None, "no file is named").in_file("the draws"));
    };
    let (least, most, warmup) = (least.len(), most.len(), options.warmup);
    let refusal = |cause: String| Err(Fault::new(None, cause).in_file(&short.file));
    let (label, other) = (label.escape_debug(), other.escape_debug());
    if least <= warmup {
        return refusal(format!(
            "chain {label} has {least} draws, so --warmup {warmup} leaves none"
        ));
    } else if least < most && !options.truncate {
        return refusal(format!(
            "chain {label} has {least} draws, but chain {other} of {} has {most}.\nUse --truncate to keep the first {least} of every chain, or give all runs one length (--sweeps, --iterations).",
            long.file
        ));
    } else if least < most {
        notes.push(format!("chains of up to {most} draws are cut to their first {least}"));
    }
    if warmup > 0 {
        notes.push(format!("the first {warmup} draws of each chain are dropped"));
    }
    Ok(least)
}
