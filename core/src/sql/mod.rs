//! What can be told from SQL text without an engine.

mod effect;
mod lexer;
mod quote;
mod reserved;
mod split;

pub use self::quote::{quote_name, quote_path, quote_text};
pub(crate) use self::{
    effect::{Effect, effect, is_script, may_define, without_leading_comments},
    lexer::{TokenKind, tokens},
    quote::unquote_path,
    split::split,
};
