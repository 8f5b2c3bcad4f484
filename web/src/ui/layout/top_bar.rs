//! The bar above the panes.

use leptos::prelude::*;

use super::splitter::Edge;
use crate::ui::{
    actions::workspace,
    commands::{
        Command, EXPORT_WORKSPACE, IMPORT_WORKSPACE, LOCAL_STORAGE, PaletteButton, STORED_RESULTS,
    },
    connections::manage_connections,
    kit::{Button, Icon, IconButton, Look, MenuButton, MenuItem, files, icons},
    local::ImportButton,
    state::{Theme, app},
};

#[component]
pub fn TopBar() -> impl IntoView {
    let app = app();

    let toggle = move |edge: Edge, icon| {
        let is_open = Signal::derive(move || edge.read(app.layout).open);
        let flip = move || {
            let open = !is_open.get_untracked();
            let mut layout = app.layout.write();
            layout.uncover_editor();
            edge.pane(&mut layout).open = open;
        };
        view! { <IconButton icon label=edge.name() pressed=is_open on_click=flip /> }
    };
    let theme = move |theme, label: &'static str, icon| {
        let checked = app.layout.read_untracked().theme == theme;
        view! { <MenuItem label icon checked on_select=move || app.layout.write().theme = theme /> }
    };
    let import = move |event| {
        for file in files::take(&event) {
            workspace::import(app, file);
        }
    };
    view! {
        <header class="top-bar">
            <h1>
                <Icon icon=icons::LuLayers />
                "Jobdeck"
            </h1>
            <span class="spacer" />
            <PaletteButton />
            <ImportButton />
            <Button
                label="Connections"
                icon=icons::LuPlug
                look=Look::Quiet
                on_click=move || manage_connections(app, None)
            />
            <span class="rule" />
            {toggle(Edge::Left, icons::LuPanelLeft)}
            {toggle(Edge::Bottom, icons::LuPanelBottom)}
            {toggle(Edge::Right, icons::LuPanelRight)}
            <span class="rule" />
            <MenuButton label="Theme" icon=icons::LuSunMoon icon_only=true>
                {theme(Theme::System, "System", icons::LuMonitor)}
                {theme(Theme::Light, "Light", icons::LuSun)}
                {theme(Theme::Dark, "Dark", icons::LuMoon)}
            </MenuButton>
            <MenuButton label="Workspace" icon=icons::LuEllipsis icon_only=true>
                {[EXPORT_WORKSPACE, IMPORT_WORKSPACE, LOCAL_STORAGE, STORED_RESULTS].map(Command::menu_item)}
            </MenuButton>
            <input type="file" accept=".json" aria-label="Workspace file" hidden on:change=import />
        </header>
    }
}
