//! The bar above the panes.

use leptos::{html::Input, prelude::*};

use super::{splitter::Edge, transfer};
use crate::ui::{
    commands::PaletteButton,
    connections::manage_connections,
    kit::{Button, Icon, IconButton, Look, MenuButton, MenuItem, icons},
    local::ImportButton,
    state::{Theme, app},
};

#[component]
pub fn TopBar() -> impl IntoView {
    let app = app();
    let file = NodeRef::<Input>::new();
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
    let import = move |_| {
        let Some(input) = file.get_untracked() else { return };
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            transfer::import(app, file);
        }
        // So that the same file can be picked again.
        input.set_value("");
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
                <MenuItem
                    label="Export workspace"
                    icon=icons::LuDownload
                    on_select=move || transfer::export(app)
                />
                <MenuItem
                    label="Import workspace…"
                    icon=icons::LuUpload
                    on_select=move || file.get_untracked().iter().for_each(|input| input.click())
                />
            </MenuButton>
            <input
                node_ref=file
                type="file"
                accept=".json"
                aria-label="Workspace file"
                hidden
                on:change=import
            />
        </header>
    }
}
