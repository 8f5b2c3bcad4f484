//! What can be told from SQL text without an engine. One tolerant lexer underlies all of it.

mod blocks;
mod cursor;
mod effect;
mod format;
mod lexer;
mod new_names;
mod parameter;
mod position;
mod quote;
mod reserved;
mod rewrite;
mod scope;
mod split;
mod tree;
mod words;

pub(crate) use self::{
    cursor::Cursor,
    effect::{Effect, effect, is_script, may_define, without_leading_comments},
    lexer::{Token, TokenKind, tokens},
    parameter::{named, standard_type},
    quote::{quote_text, unquote_path},
    rewrite::{Rewritten, for_engine},
    scope::{Output, Query, Relation, Wanted},
    split::split,
    tree::used_context,
};
pub use self::{
    format::{Formatted, format, selection_after_format},
    parameter::{parameter_names, used_parameters},
    position::{byte_offset, editor_offset, follow},
    quote::{quote_name, quote_path},
    rewrite::locate,
    split::{Statement, statement_at, statement_from, statements},
    words::{Words, words},
};
