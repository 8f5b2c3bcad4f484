//! The page over a scripted worker, for orders of events that a real one seldom produces.

mod backend;
mod kit;
mod workbench;
