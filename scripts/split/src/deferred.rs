//! Which functions can wait.

use rustc_demangle::demangle;
use walrus::{Function, FunctionKind};

/// A shorter function is no larger than its stub.
const MIN_INSTRUCTIONS: u64 = 10;

/// Parts of names, such as a module's path, each with whether it defers a function or keeps it.
/// They also match a generic function's arguments.
pub struct Deferred<'a>(Vec<(&'a str, bool)>);

impl<'a> Deferred<'a> {
    /// As in `.gitignore`, `#` starts a comment, `!` an exception, and the last match decides.
    pub fn parse(list: &'a str) -> Self {
        let lines = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rule =
            |line: &'a str| line.strip_prefix('!').map_or((line, true), |part| (part, false));
        Self(lines.map(rule).collect())
    }

    pub fn contains(&self, function: &Function) -> bool {
        let (Some(name), FunctionKind::Local(body)) = (&function.name, &function.kind) else {
            return false;
        };
        let name = format!("{:#}", demangle(name));
        let rule = self.0.iter().rfind(|(part, _)| name.contains(part));
        rule.is_some_and(|&(_, defers)| defers) && body.size() >= MIN_INSTRUCTIONS
    }
}
