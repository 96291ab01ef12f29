//! The files of the `mcmc` command: samples, marginals, draws and pictures.
//!
//! Writers take any [`std::io::Write`]. An [`OutputFile`] is one that replaces an earlier file
//! only once it is complete.
//!
//! ```
//! use mcmc_formats::{Names, StateWriter};
//!
//! let mut text = Vec::new();
//! let mut writer = StateWriter::csv(&mut text, &Names::Numbered(3), &[0, 1])?;
//! writer.write(&[1, 0, 1])?;
//! assert_eq!(text, b"1,2,3\n1,0,1\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod names;
mod output;
mod picture;
mod states;
mod tables;

pub use names::Names;
pub use ndarray;
pub use output::OutputFile;
pub use picture::{Picture, Rgb, Scene};
pub use states::StateWriter;
pub use tables::{DrawWriter, write_vertex_table};
