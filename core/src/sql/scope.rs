//! Which tables, aliases and columns a half-typed query can refer to at the cursor.

use std::rc::Rc;

use super::{
    Dialect, Path, SessionStatement,
    tree::{Node, tree},
    words::is_structural,
};

pub(super) const BEFORE_A_TABLE: &[&str] =
    &["from", "join", "into", "update", "table", "view", "using", "describe", "summarize", "use"];
const AFTER_THE_TABLES: &[&str] = &[
    "select", "where", "group", "having", "qualify", "window", "order", "limit", "set", "when",
    "values", "|",
];
const CONSTRAINTS: &[&str] = &["constraint", "primary", "foreign", "unique", "check"];

/// Each may hold the one before, and dropping a long chain of them would overflow the stack.
const MAX_CTES: usize = 500;

/// One SELECT, or a statement that names tables like one.
#[derive(Default)]
pub struct Query {
    /// What its `FROM` lists.
    pub sources: Vec<FromItem>,
    /// What its `SELECT` lists.
    pub outputs: Vec<Output>,
}

/// One item of a FROM clause.
pub struct FromItem {
    /// Its alias, or else the last part of its name.
    pub name: Option<String>,
    /// Where its rows come from.
    pub relation: Relation,
}

/// Something that has rows.
#[derive(Clone)]
pub enum Relation {
    /// A table, or a list in an earlier source.
    Named(Path),
    /// The elements of this list.
    Unnest(Path),
    /// A subquery, or one that `WITH` has named.
    Query(Rc<Query>),
}

/// One item of a SELECT list.
pub enum Output {
    /// Every column of the source or record with this name, or of all sources.
    Star(Path),
    /// A column's name, and the column that it merely passes on.
    Column(String, Option<Path>),
}

/// What may be written at the cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Expected {
    /// A table's name.
    Table,
    /// An expression.
    #[default]
    Value,
    /// Only a keyword, or a new name such as an alias.
    Keyword,
}

/// What is expected at the cursor, and the names that are visible there.
#[derive(Default)]
pub struct Scope {
    /// What would fit.
    pub expected: Expected,
    /// The parts of the dotted name before the cursor.
    pub qualifier: Path,
    /// The queries around the cursor, the innermost first.
    pub queries: Vec<Rc<Query>>,
    /// The names that `WITH` has given.
    pub ctes: Vec<String>,
    /// The names of the temporary tables and views.
    pub temporary_tables: Vec<String>,
}

/// Temporary tables and views, with their columns as far as the text tells them.
pub(super) struct Temporaries(Vec<(String, Relation)>);

impl Temporaries {
    /// Those of the session, once the `earlier` statements of the text have made and dropped theirs.
    pub(super) fn after(in_session: &[String], earlier: &[&str], dialect: Dialect) -> Self {
        let mut all = Self(in_session.iter().map(|name| (name.clone(), listed(&[]))).collect());
        let changes =
            earlier.iter().filter_map(|sql| Some((sql, SessionStatement::of(sql, dialect)?)));
        // They can build on each other as `WITH` names do, so they share that limit.
        let mut cte_count = 0;
        for (sql, change) in changes {
            match change {
                SessionStatement::CreateTemporary { name, is_function: false }
                    if cte_count < MAX_CTES =>
                {
                    let mut parser = Parser { cte_count, ..Parser::new(usize::MAX, &all) };
                    let relation = parser.created(&tree(sql, dialect));
                    cte_count = parser.cte_count + 1;
                    all.remove(&name);
                    all.0.push((name, relation));
                }
                SessionStatement::Drop(name) => all.remove(&name),
                _ => {}
            }
        }
        all
    }

    fn remove(&mut self, name: &str) {
        self.0.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
    }
}

struct Parser<'a> {
    at: usize,
    temporaries: &'a Temporaries,
    ctes: Vec<(String, Relation)>,
    cte_count: usize,
    scope: Scope,
}

impl Scope {
    /// The scope of the name that covers the byte `at` of `statement` and ends with that word.
    pub(super) fn at(
        statement: &str,
        at: usize,
        temporaries: &Temporaries,
        dialect: Dialect,
    ) -> Self {
        let mut parser = Parser::new(at, temporaries);
        parser.query(&tree(statement, dialect), true);
        let temporary_tables = temporaries.0.iter().map(|(name, _)| name.clone()).collect();
        Self { temporary_tables, ..parser.scope }
    }
}

impl<'a> Parser<'a> {
    fn new(at: usize, temporaries: &'a Temporaries) -> Self {
        Self { at, temporaries, ctes: Vec::new(), cte_count: 0, scope: Scope::default() }
    }

    /// Reads `CREATE … name [(columns)] [AS query]`.
    fn created(&mut self, nodes: &[Node]) -> Relation {
        let body =
            nodes.iter().position(|node| node.is_any(&["as"])).map_or(nodes.len(), |at| at + 1);
        let (head, query) = nodes.split_at(body);
        // Other brackets hold options.
        let follows_name = |pair: &&[Node]| !pair[0].is_any(&["options", "with", "by"]);
        if let Some(columns) = head.windows(2).filter(follows_name).find_map(|pair| pair[1].inner())
        {
            return listed(columns);
        }
        Relation::Query(self.query(query.first().and_then(Node::inner).unwrap_or(query), true))
    }

    fn contains_cursor(&self, node: &Node) -> bool {
        node.bytes.contains(&self.at)
    }

    /// Gives the first branch of a union, which names its columns.
    fn query(&mut self, mut nodes: &[Node], is_statement: bool) -> Rc<Query> {
        let outer_ctes = self.ctes.len();
        let mut first = None;
        loop {
            let ends_branch = |pair: &[Node]| {
                pair[1].is_any(&["union", "intersect", "except"]) && !is_star(&pair[0])
            };
            let end = nodes.windows(2).position(ends_branch).map_or(nodes.len(), |at| at + 1);
            let (branch, rest) = nodes.split_at(end);
            nodes = rest;
            let query = Rc::new(self.branch(branch, is_statement));
            if branch.iter().any(|node| self.contains_cursor(node)) {
                self.scope.queries.push(query.clone());
            }
            let first = first.get_or_insert(query);
            if nodes.is_empty() {
                self.ctes.truncate(outer_ctes);
                return first.clone();
            }
        }
    }

    fn branch(&mut self, nodes: &[Node], is_statement: bool) -> Query {
        // The FROM of `EXTRACT(day FROM t)` names no table.
        let has_tables = is_statement
            || nodes.first().is_some_and(|node| node.is_any(&["from"]))
            || nodes.iter().any(|node| node.is_any(&["select"]));
        let mut query = Query { outputs: outputs(nodes), ..Query::default() };
        let mut index = 0;
        let mut in_from = false;
        while let Some(node) = nodes.get(index) {
            let before = index.checked_sub(1).map(|before| &nodes[before]);
            let follows = |words| before.is_some_and(|before| before.is_any(words));
            let is_list = follows(&["using"]) && node.inner().is_some_and(|inner| !selects(inner));
            let compares = index > 1 && nodes[index - 2].is_any(&["distinct"]);
            let is_table =
                follows(BEFORE_A_TABLE) && !is_list && !compares || in_from && follows(&[","]);
            index += if has_tables && is_table && !is_keyword(node) {
                in_from = true;
                self.source(&nodes[index..], &mut query)
            } else if let Some(used) = self.cte(&nodes[index..]) {
                in_from = false;
                used
            } else {
                in_from &= !node.is_any(AFTER_THE_TABLES);
                let starts = is_statement && before.is_none();
                let takes_keyword = starts || before.is_some_and(ends_a_value);
                self.visit(node, if takes_keyword { Expected::Keyword } else { Expected::Value });
                1
            };
        }
        query
    }

    fn visit(&mut self, node: &Node, expected: Expected) {
        if !self.contains_cursor(node) {
            return;
        }
        if let Some(inner) = node.inner() {
            self.query(inner, false);
        } else if let Some((_, qualifier)) = node.path().and_then(|path| path.split_last()) {
            self.scope.expected = expected;
            self.scope.qualifier = qualifier.into();
            self.scope.ctes = self.ctes.iter().map(|(name, _)| name.clone()).collect();
        }
    }

    /// Reads `name [(columns)] AS (query)`, and tells how many nodes that took.
    fn cte(&mut self, nodes: &[Node]) -> Option<usize> {
        let name = nodes.first().filter(|name| !self.contains_cursor(name))?.path()?.last()?;
        let columns = nodes.get(1)?.inner();
        let mut used = 1 + usize::from(columns.is_some());
        nodes.get(used).filter(|node| node.is_any(&["as"]))?;
        let is_lead = |node: &&Node| node.is_any(&["as", "not", "materialized"]);
        used += nodes[used..].iter().take(3).take_while(is_lead).count();
        let body = nodes.get(used)?.inner().filter(|inner| selects(inner) || columns.is_some())?;
        let body = self.query(body, false);
        self.cte_count += 1;
        if self.cte_count <= MAX_CTES {
            self.ctes.push((name.clone(), columns.map_or(Relation::Query(body), listed)));
        }
        Some(used + 1)
    }

    /// Reads a table and its alias, and tells how many nodes that took.
    fn source(&mut self, nodes: &[Node], query: &mut Query) -> usize {
        let head = &nodes[0];
        let arguments = nodes.get(1).filter(|next| next.inner().is_some());
        let mut name = head.path().and_then(|path| path.last().cloned());
        let mut used = 1;
        let mut relation = match (head.inner(), head.path(), arguments) {
            (Some(inner), ..) => Relation::Query(self.query(inner, false)),
            (_, _, Some(arguments)) if head.is_any(&["unnest"]) => {
                self.visit(arguments, Expected::Value);
                name = None;
                used = 2;
                let list = arguments.inner().and_then(|inner| inner.first()?.path());
                Relation::Unnest(list.cloned().unwrap_or_default())
            }
            (_, Some(path), _) if !self.contains_cursor(head) => {
                let is_it = |(name, _): &&(String, _)| matches!(&path[..], [only] if only.eq_ignore_ascii_case(name));
                let named = self.temporaries.0.iter().chain(&self.ctes).rfind(is_it);
                named.map_or(Relation::Named(path.clone()), |(_, relation)| relation.clone())
            }
            _ => {
                self.visit(head, Expected::Table);
                return 1;
            }
        };
        used += usize::from(nodes.get(used).is_some_and(|node| node.is_any(&["as"])));
        if let Some(alias) =
            nodes.get(used).filter(|node| node.path().is_some() && !is_keyword(node))
        {
            self.visit(alias, Expected::Keyword);
            name = alias.path().and_then(|path| path.last().cloned());
            used += 1;
            if let Some(columns) =
                nodes.get(used).filter(|n| !self.contains_cursor(n)).and_then(Node::inner)
            {
                relation = listed(columns);
                used += 1;
            }
        }
        query.sources.push(FromItem { name, relation });
        used
    }
}

fn selects(nodes: &[Node]) -> bool {
    nodes
        .first()
        .is_some_and(|node| node.is_any(&["select", "with", "from"]) || node.inner().is_some())
}

fn is_keyword(node: &Node) -> bool {
    node.word().is_some_and(is_structural) && !node.is_any(&["unnest"])
}

fn is_star(node: &Node) -> bool {
    node.is_any(&["*"]) || node.path().and_then(|path| path.last()).is_some_and(|part| part == "*")
}

/// Whether another value cannot follow directly.
fn ends_a_value(node: &Node) -> bool {
    match node.word() {
        Some(word) if node.path().is_none() => {
            word.chars().count() > 1 || word.starts_with(char::is_numeric)
        }
        Some(_) => {
            !is_keyword(node) && !node.is_any(&["returning"])
                || node.is_any(&["as", "end", "null", "order", "group"])
        }
        None => true,
    }
}

/// A relation of which only a list of columns is known, each a name and perhaps a type.
fn listed(columns: &[Node]) -> Relation {
    let column = |item: &[Node]| {
        let name = item.first().filter(|it| !it.is_any(CONSTRAINTS))?;
        Some(Output::Column(name.path()?.last()?.clone(), None))
    };
    Relation::Query(Rc::new(Query {
        outputs: columns.split(|node| node.is_any(&[","])).filter_map(column).collect(),
        sources: Vec::new(),
    }))
}

fn outputs(nodes: &[Node]) -> Vec<Output> {
    let Some(select) = nodes.iter().position(|node| node.is_any(&["select"])) else {
        return vec![Output::Star(Path::new())];
    };
    let list = &nodes[select + 1..];
    let start = list.iter().take_while(|node| node.is_any(&["distinct", "all"])).count();
    let ends = |node: &Node| node.is_any(&["from", "where", "group", "order", "limit"]);
    let list = &list[start..list.iter().position(ends).unwrap_or(list.len())];
    let output = |item: &[Node]| match item {
        [star, ..] if is_star(star) => {
            let path = star.path().map_or(&[][..], |path| &path[..path.len() - 1]);
            Some(Output::Star(path.into()))
        }
        [column] | [column, _] | [column, _, _] if item.len() == 1 || item[1].is_any(&["as"]) => {
            Some(Output::Column(item.last()?.path()?.last()?.clone(), column.path().cloned()))
        }
        [.., before, alias] if ends_a_value(before) && !is_keyword(alias) => {
            Some(Output::Column(alias.path()?.last()?.clone(), None))
        }
        _ => None,
    };
    list.split(|node| node.is_any(&[","])).filter_map(output).collect()
}
