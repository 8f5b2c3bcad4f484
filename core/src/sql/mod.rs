//! What can be told from SQL text without an engine.

mod effect;
mod lexer;
mod split;

pub(crate) use self::{
    effect::{Effect, effect, is_script, without_leading_comments},
    lexer::{TokenKind, tokens},
    split::split,
};
