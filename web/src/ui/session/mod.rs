//! What a tab's SQL runs under: showing it, changing it, and ending its transaction.

mod dialog;
mod reference;
mod transaction;

pub use self::{
    dialog::edit_session,
    transaction::{TransactionBanner, ask_to_end_transaction, guard_transactions},
};
