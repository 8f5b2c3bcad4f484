//! SQL, its header, links, `config.json` and workspace files.

use std::{ops::Deref, rc::Rc};

use jobdeck_core::{
    connection::{Link, google},
    engine::Capabilities,
    job::{JobSpec, Parameter, ParameterType, Position},
    saved_query::Header,
    sql::{self, Dialect, SessionStatement},
};
use jobdeck_workbench::protocol::*;

use crate::support::{Page, Server, World};

/// A world that is freed with its closed pages, whose tasks hold it until they have run once more.
struct ShortLived(Rc<World>);

impl Deref for ShortLived {
    type Target = Rc<World>;

    fn deref(&self) -> &Rc<World> {
        &self.0
    }
}

impl Drop for ShortLived {
    fn drop(&mut self) {
        self.0.advance(0);
    }
}

/// The cursor is at the first `^`, or else at the end.
pub fn sql(text: &str) {
    let at = text.find('^').unwrap_or(text.len());
    let text = &text.replacen('^', "", 1);
    for dialect in Dialect::ALL {
        let statements = sql::statements(text, dialect);
        let joined: String = statements.iter().map(|it| &text[it.piece.clone()]).collect();
        assert!(statements.is_empty() || joined == *text);
        let unchanged = async |statement: &str| Ok(Some(statement.into()));
        let formatting = sql::format(text, 0..text.len(), dialect, unchanged);
        let formatted = futures::executor::block_on(formatting).unwrap().text;
        let selection = sql::selection_after_format(text, &formatted, at..text.len(), dialect);
        assert!(formatted.get(selection).is_some());

        _ = sql::effect(text, dialect);
        _ = sql::writes(text, dialect);
        _ = sql::groups_rows(text, dialect);
        _ = sql::main_table(text, dialect);
        _ = SessionStatement::of(text, dialect);

        let name = sql::quote_path(&[text], dialect);
        assert_eq!(sql::statements(&format!("{name}; x"), dialect).len(), 2);

        let value = |name| Parameter::new(name, ParameterType::Text, text);
        let parameters = sql::parameter_names(text, dialect).into_iter().map(value).collect();
        let spec = JobSpec { parameters, ..JobSpec::query(text) };
        let engine = Capabilities::new(dialect);
        if let Some(bytes) = jobdeck_core::job::locate(&spec, engine, Position::of(text, at)) {
            let followed = sql::follow(text, bytes, text, 0, dialect);
            assert!(followed.is_none_or(|bytes| text.get(bytes).is_some()));
        }
    }

    let world = ShortLived(World::new());
    let page = world.page();
    for server in [Server::BigQuery, Server::Dremio] {
        let (sql, at) = (text.clone(), sql::editor_offset(text, at));
        let place = Place { connection: server.name(), sql, at, ..Place::default() };
        page.call(Complete { place: place.clone(), asked: true }).unwrap();
        page.call(DescribeName { place }).unwrap();
    }
}

/// Writing a header changes nothing that it says already, and never the code.
pub fn header(text: &str) {
    if let Ok(header) = Header::parse(text) {
        assert_eq!(header.write_into(text), text);
    }
    let moved = Header::with_connection(text, "Other");
    assert_eq!(Header::parse_leniently(&moved).connection.as_deref(), Some("Other"));
    let code = |text: &str| -> Vec<String> {
        let statements = sql::statements(text, Dialect::GoogleSql).into_iter();
        statements.map(|it| sql::without_leading_comments(&text[it.text]).into()).collect()
    };
    assert_eq!(code(&moved), code(text));
    assert_eq!(Header::parse(&Header::disarm(text)).unwrap().connection, None);
}

pub fn link(text: &str) {
    let written = Link { connection: Some(text.into()), sql: text.into(), ..Link::default() };
    for link in Link::parse(text).into_iter().flatten().chain([written]) {
        assert_eq!(Link::parse(&link.fragment()), Some(Ok(link)));
    }
    assert!(google::read_redirect(text, "s").is_err() || google::is_redirect(text));
}

pub fn config(text: &str) {
    let world = ShortLived(World::new());
    world.network.config.replace(text.into());
    let page = Page::new(&world, |host| host);
    for info in page.open(Vec::new()).connections {
        _ = page.call(TestConnection { connection: info.connection, credential: None });
    }
}

/// What was imported can be listed and opened, and sends nothing.
pub fn workspace(text: &str) {
    let world = ShortLived(World::new());
    let file = world.files.add("workspace.json", text);
    if world.page().call(ImportWorkspace { file }).is_err() {
        return;
    }
    let page = world.page();
    let search = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 9 };
    let entries = page.call(search).unwrap().entries;
    world.advance(60_000);
    assert!(Server::ALL.into_iter().all(|server| world.jobs(server).is_empty()));
    for entry in entries {
        _ = page.call(GetStatements { job: entry.job.clone() });
        _ = page.call(GetResult { result: entry.job.into() });
    }
}
