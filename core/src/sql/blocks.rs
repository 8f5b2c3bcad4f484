//! Procedural blocks, inside which a semicolon does not end the script's statement.

use std::ops::Range;

use super::{
    Dialect,
    lexer::{Token, TokenKind, code},
};

/// The bytes of each part of `sql` that runs only after an error, from `EXCEPTION` to its `END`.
pub(crate) fn exception_handlers(sql: &str, dialect: Dialect) -> Vec<Range<usize>> {
    let (mut blocks, mut open, mut handlers) = (Blocks::new(dialect), Vec::new(), Vec::new());
    for token in code(sql, dialect) {
        if blocks.is_at_start() && token.is_any(&["exception"]) {
            open.push((token.start, blocks.depth()));
        }
        blocks.ends_statement(token);
        if let Some((start, _)) = open.pop_if(|(_, depth)| blocks.depth() < *depth) {
            handlers.push(start..token.end());
        }
    }
    handlers
}

/// The statements and clauses that a block is made of, or else the one statement.
pub(super) fn inner_statements(sql: &str, dialect: Dialect) -> Vec<Vec<Token<'_>>> {
    let mut blocks = Blocks::new(dialect);
    let mut statements: Vec<Vec<Token>> = Vec::new();
    let mut depth_at_start = 0;
    for token in code(sql, dialect) {
        // Defining a procedure does not run its body.
        let is_body = blocks.depth() > depth_at_start
            && statements.last().is_some_and(|last| last[0].is_any(&["create"]));
        match statements.last_mut() {
            _ if token.text == ";" => {}
            Some(last) if is_body || !blocks.is_at_start() => last.push(token),
            _ => {
                statements.push(vec![token]);
                depth_at_start = blocks.depth();
            }
        }
        blocks.ends_statement(token);
    }
    statements
}

/// The SQL that is written out in each `EXECUTE IMMEDIATE` of `sql`.
pub(crate) fn executed_texts(sql: &str, dialect: Dialect) -> Vec<&str> {
    inner_statements(sql, dialect).iter().filter_map(|it| executed_text(it)).collect()
}

/// The first string of an `EXECUTE IMMEDIATE`, in which its SQL starts.
pub(super) fn executed_text<'a>(statement: &[Token<'a>]) -> Option<&'a str> {
    let string = statement.iter().find(|token| token.kind == TokenKind::Quoted)?;
    let text = string.text.trim_start_matches(['r', 'R']).trim_matches(['\'', '"']);
    statement[0].is_any(&["execute"]).then_some(text)
}

/// Follows a script token by token.
pub(super) struct Blocks<'a> {
    dialect: Dialect,
    open: Vec<Open>,
    /// The first token of the innermost statement or clause. `None` where one is about to start.
    first: Option<Token<'a>>,
    previous: Option<Token<'a>>,
    brackets: usize,
    /// The statement defines a procedure or function, whose body may be a block.
    is_routine: bool,
}

#[derive(PartialEq)]
enum Open {
    Block,
    CaseExpression,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(dialect: Dialect) -> Self {
        let open = Vec::new();
        Self { dialect, open, first: None, previous: None, brackets: 0, is_routine: false }
    }

    /// Whether the next token begins a statement or a clause of a block.
    pub(super) fn is_at_start(&self) -> bool {
        match self.dialect.syntax().procedural_blocks {
            true => self.first.is_none(),
            false => self.previous.is_none(),
        }
    }

    /// How many blocks are open.
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// Takes the next token of code, and tells whether it is a semicolon outside every block.
    pub(super) fn ends_statement(&mut self, token: Token<'a>) -> bool {
        let previous = self.previous.replace(token);
        if !self.dialect.syntax().procedural_blocks {
            return token.text == ";";
        }
        let follows = |word| previous.is_some_and(|previous| previous.is_any(&[word]));
        if follows("begin") && self.first.is_none() && token.is_any(&[";", "transaction"]) {
            self.open.pop();
        }
        match token.text {
            ";" => {
                while self.open.pop_if(|open| *open == Open::CaseExpression).is_some() {}
                self.first = None;
                self.brackets = 0;
                self.is_routine = false;
                return self.open.is_empty();
            }
            _ if self.first.is_none() => self.start(token),
            "(" => self.brackets += 1,
            ")" => self.brackets = self.brackets.saturating_sub(1),
            // A label.
            ":" if previous == self.first => self.first = None,
            _ if !follows(".") => self.continue_clause(token),
            _ => {}
        }
        false
    }

    fn start(&mut self, token: Token<'a>) {
        if token.is_any(&["begin", "loop", "repeat", "if", "while", "for", "case"]) {
            self.open.push(Open::Block);
        } else if token.is_any(&["end"]) {
            self.open.pop();
        }
        self.first = Some(token).filter(|_| !token.is_any(&["begin", "loop", "repeat", "else"]));
    }

    fn continue_clause(&mut self, token: Token<'a>) {
        let in_clause = |words| self.first.is_some_and(|first| first.is_any(words));
        let in_case = self.open.last() == Some(&Open::CaseExpression);
        if token.is_any(&["case"]) {
            self.open.push(Open::CaseExpression);
        } else if token.is_any(&["end"]) && (in_case || in_clause(&["until"])) {
            self.open.pop();
        } else if in_case || self.brackets > 0 {
            // Nothing in an expression starts a statement.
        } else if token.is_any(&["procedure", "function"]) {
            self.is_routine |= in_clause(&["create", "with"]);
        } else if token.is_any(&["begin"]) && std::mem::take(&mut self.is_routine) {
            self.start(token);
        } else if token.is_any(&["then"])
            && in_clause(&["if", "elseif", "case", "when", "exception"])
            || token.is_any(&["do"]) && in_clause(&["while", "for"])
        {
            self.first = None;
        }
    }
}
