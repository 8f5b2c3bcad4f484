//! The real binary, on the fake servers. `./dev test-engines` adds the engines that are real.

#![cfg(unix)]
#![allow(clippy::disallowed_methods, reason = "other processes run on the system's clock")]

mod compare;
mod engines;
mod interrupts;
mod jobs;
mod run;
mod sign_in;
mod support;
mod terminal;
