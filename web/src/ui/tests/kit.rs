use leptos::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::ui::{
    kit::{Button, Dialog, MenuButton, MenuItem, TextField, icons, when},
    testing::FakeWorker,
};

fn focused() -> String {
    let element = document().active_element().unwrap();
    element.text_content().filter(|text| !text.is_empty()).unwrap_or(element.tag_name())
}

#[wasm_bindgen_test]
async fn a_menu_works_by_keyboard_and_gives_the_focus_back() {
    let menu = || {
        view! {
            <MenuButton label="Open" icon=icons::LuX>
                <MenuItem label="First" on_select=|| () />
                <MenuItem label="Off" disabled=true on_select=|| () />
                <MenuItem label="Last" on_select=|| () />
            </MenuButton>
        }
    };
    let screen = FakeWorker::default().mount(menu).await;
    screen.click("Open").await;
    let mut visited = vec![focused()];
    for key in ["ArrowDown", "ArrowDown", "End", "Escape"] {
        screen.press(key).await;
        visited.push(focused());
    }
    assert_eq!(visited, ["First", "Last", "First", "Last", "Open"]);
    assert!(screen.all("[role=menu]").is_empty());
}

#[wasm_bindgen_test]
async fn a_dialog_is_modal_and_gives_the_focus_back() {
    let opener = || {
        let open = RwSignal::new(false);
        let dialog = move || {
            view! {
                <Dialog title="Ask" on_close=move || open.set(false)>
                    <TextField label="Name" value=RwSignal::default() />
                </Dialog>
            }
        };
        (
            view! { <Button label="Open" on_click=move || open.set(true) /> },
            when(move || open.get(), dialog),
        )
    };
    let screen = FakeWorker::default().mount(opener).await;
    screen.click("Open").await;
    assert_eq!((screen.all("dialog:modal").len(), focused().as_str()), (1, "INPUT"));
    screen.click("Close").await;
    assert_eq!((screen.all("dialog").len(), focused().as_str()), (0, "Open"));
}
