//! The Ising and Potts models.

pub mod restore;
