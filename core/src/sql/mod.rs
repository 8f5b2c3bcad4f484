//! What can be told from SQL text without an engine. One tolerant lexer underlies all of it.

mod blocks;
mod cursor;
mod dialect;
mod effect;
mod explain;
mod format;
mod lexer;
mod new_names;
mod parameter;
mod parameter_value;
mod position;
mod quote;
mod reserved;
mod rewrite;
mod scope;
mod session;
mod split;
mod title;
mod tree;
mod words;
mod writes;

pub(crate) use self::{
    blocks::{exception_handlers, executed_texts},
    dialect::{BytesLiteral, Escaping, IntervalLiteral, LiteralSyntax},
    lexer::{Token, TokenKind, tokens},
    parameter::{bracketed_after, list_literal, literal, named},
    position::token_at,
    quote::unquote_path,
    rewrite::Rewritten,
    session::nested_changes,
    split::split,
};
pub use self::{
    cursor::Cursor,
    dialect::Dialect,
    effect::{Effect, effect, groups_rows, is_script, may_define, without_leading_comments},
    explain::explained,
    format::{Formatted, format, normalized, selection_after_format},
    parameter::{list_parameter_names, parameter_names, used_parameters},
    parameter_value::{Parameter, ParameterType},
    position::{byte_offset, editor_offset, follow},
    quote::{context_text, parse_context, quote_name, quote_path, quote_text},
    scope::{Expected, FromItem, Output, Query, Relation, Scope},
    session::{SessionStatement, changes_session, count_mentions},
    split::{Statement, statement_at, statement_from, statements},
    title::main_table,
    words::{Words, words},
    writes::{Write, writes},
};

/// The parts of a qualified name, unquoted. In a catalog, those from its root down to an entry.
pub type Path = Vec<String>;
