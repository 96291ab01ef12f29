//! `mcmc restore`: a picture without its noise, and with its gaps filled.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use mcmc_formats::{GreyFormat, ImageFile};
use models_potts::restore::{Damaged, Noise, Prior, Restored, restore};
use serde_json::json;

use crate::args::seed_or_fresh;
use crate::files::Output;
use crate::outcome::Outcome;
use crate::text::counted;

#[derive(Args)]
pub(crate) struct RestoreArgs {
    /// PNG, PNM or JPEG, of at most 16,777,216 pixels (4096 x 4096). Colour is converted to grey
    image: PathBuf,

    /// The restored picture: .png, .pbm, .pgm, .ppm or .pnm
    #[arg(long, value_name = "IMAGE")]
    out: PathBuf,

    /// How many shades the clean picture has; more than 16 means greyscale [default: told from the picture]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=256))]
    levels: Option<u16>,

    /// A picture of the same size. Pixels that are white in it (128 or brighter) are filled
    #[arg(long, value_name = "IMAGE")]
    mask: Option<PathBuf>,

    /// Draw how sure each pixel is: black is sure, white is in doubt
    #[arg(long, value_name = "IMAGE")]
    uncertainty: Option<PathBuf>,
}

pub(crate) fn run(args: &RestoreArgs, seed: Option<u64>) -> Result<Outcome> {
    let paths = [Some(args.out.as_path()), args.uncertainty.as_deref()];
    let formats: Vec<_> = paths.into_iter().flatten().map(format_of).collect::<Result<_>>()?;
    let image = ImageFile::open(&args.image)?;
    let (width, height) = (image.width, image.height);
    let mut notes = image.notes.clone();
    let mask = args.mask.as_deref().map(|path| read_mask(path, &image, &mut notes)).transpose()?;
    let damaged = Damaged::new(width, &image.pixels, mask.as_deref())?;
    let inputs = [Some(args.image.as_path()), args.mask.as_deref()];
    let outputs = Output::create_all(paths, inputs.into_iter().flatten())?;

    let seed = seed_or_fresh(seed);
    let restored = restore(&damaged, args.levels.map(usize::from), seed)?;

    let masked = mask.iter().flatten().filter(|&&masked| masked).count();
    let changed = image.pixels.iter().zip(&restored.pixels).filter(|(old, new)| old != new).count();
    let mut outcome = Outcome::default();
    outcome.fields(json!({"seed": seed, "width": width, "height": height, "masked": masked, "changed": changed}));
    let filled = if mask.is_some() { format!(", {masked} under the mask") } else { String::new() };
    outcome.line(format!(
        "picture {width} x {height}; {} changed{filled}",
        counted(changed, "pixel", "pixels")
    ));
    describe_model(&restored, &mut outcome);
    let Restored { warmup, chains, sweeps, .. } = restored;
    outcome.fields(json!({"chains": chains, "warmup": warmup, "sweeps": sweeps}));
    let chains = counted(chains, "chain", "chains");
    outcome.line(format!(
        "run     {chains} of {sweeps} sweeps, after {warmup} to fit the model; seed {seed}"
    ));

    let pictures = [("out", &restored.pixels), ("uncertainty", &restored.uncertainty)];
    for ((output, format), (key, pixels)) in
        outputs.into_iter().flatten().zip(formats).zip(pictures)
    {
        let name = output.path.display().to_string();
        output.complete(|file| format.write(file, width, pixels))?;
        if format == GreyFormat::Pbm && pixels.iter().any(|shade| (1..255).contains(shade)) {
            notes.push(format!("PBM has no greys, so those in {name} became black or white"));
        }
        outcome.line(format!("wrote   {name}"));
        outcome.field(key, name);
    }
    notes
        .push("this explores one mode of the posterior, and is not checked for convergence".into());
    outcome.notes("notes", &notes);
    Ok(outcome)
}

fn format_of(path: &Path) -> Result<GreyFormat> {
    GreyFormat::of(path).with_context(|| {
        format!("{}: a picture is written as .png, .pbm, .pgm, .ppm or .pnm", path.display())
    })
}

fn read_mask(path: &Path, image: &ImageFile, notes: &mut Vec<String>) -> Result<Vec<bool>> {
    let ImageFile { width, height, pixels, notes: losses } = ImageFile::open(path)?;
    ensure!(
        (width, height) == (image.width, image.height),
        "the mask is {width} x {height}, but the picture is {} x {}",
        image.width,
        image.height
    );
    notes.extend(losses.iter().map(|note| format!("in the mask, {note}")));
    let mask: Vec<bool> = pixels.iter().map(|&shade| shade >= 128).collect();
    if !mask.contains(&true) {
        notes.push("the mask has no white pixel, so nothing was filled".into());
    }
    Ok(mask)
}

fn describe_model(restored: &Restored, outcome: &mut Outcome) {
    let (model, levels, [sides, corners]) = match &restored.prior {
        Prior::Patterns { levels, coupling } => ("patterns", Some(levels), *coupling),
        Prior::Potts { levels, coupling } => ("potts", Some(levels), *coupling),
        Prior::Greyscale { smoothing } => ("greyscale", None, [*smoothing, smoothing / 2.0]),
    };
    let Noise { flip, sd, pepper, salt } = restored.noise;
    outcome.fields(json!({
        "model": model,
        "levels": levels.map_or(256, Vec::len),
        "shades": levels,
        "noise": {"flip": flip, "sd": sd, "pepper": pepper, "salt": salt},
        "smoothing": {"sides": sides, "corners": corners},
    }));
    let kind = levels.map_or("greyscale".into(), |levels| {
        format!("{} {levels:?}", counted(levels.len(), "level", "levels"))
    });
    outcome.line(format!("model   {kind}; smoothing {sides:.3} at sides, {corners:.3} at corners"));
    let mut found: Vec<String> = [(flip, "flipped"), (pepper, "pepper"), (salt, "salt")]
        .iter()
        .filter(|(share, _)| *share > 0.0)
        .map(|(share, kind)| format!("{:.2}% {kind}", 100.0 * share))
        .collect();
    found.extend((sd > 0.0).then(|| format!("Gaussian, with sd {sd:.1} of 255")));
    outcome.line(format!(
        "noise   {}",
        if found.is_empty() { "none found".into() } else { found.join("; ") }
    ));
}
