#![doc = include_str!("../README.md")]
//!
//! A rule is recorded as a [circuit](mcmc_sites::device::Circuit), and that is written as shader
//! code. The shader uses integers alone, so a seed gives the same bytes on every GPU. They are not
//! the CPU's bytes.

mod chains;
mod gpu;
mod layout;
mod program;
mod shader;

pub use gpu::{Gpu, GpuError};
