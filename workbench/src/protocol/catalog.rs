//! Calls that browse and change what a connection holds. None of them starts a job.

use jobdeck_core::catalog::{
    AccessList, Action, Answers, Description, Entry, EntryKind, Form, Grant, Path, Plan,
};

use super::{Outline, TreeWindow};
use crate::id::ResultId;

calls! {
    /// The rows `offset..offset + limit` of the tree, from what is known. It starts to list what
    /// they lack, and `Event::CatalogChanged` tells when to ask again.
    GetTree { connection: String, outline: Outline, offset: u32, limit: u32 } -> TreeWindow;

    /// The first known tables and views that match `text`. It lists nothing.
    FindTables { connection: String, text: String, limit: u32 } -> Vec<(Path, EntryKind)>;

    /// All the children of a container.
    ListChildren { connection: String, path: Path } -> Vec<Entry>;

    /// What the engine tells of a table, view or container.
    DescribeEntry { connection: String, path: Path } -> Description;

    /// Has everything at and below `path` fetched anew.
    RefreshCatalog { connection: String, path: Path } -> ();

    /// A table's first rows as a result, where that is free.
    PreviewTable { connection: String, path: Path } -> ResultId;

    /// Adds a project to the top of the tree, listed or not, or takes it away.
    PinProject { connection: String, project: String, pinned: bool } -> ();

    /// Has new jobs run in, and billed to, this project. Earlier jobs stay in theirs.
    SetBillingProject { connection: String, project: String } -> ();

    /// What the connection offers to do with its entries.
    ListActions { connection: String } -> Vec<Action>;

    /// The questions that an action asks when it starts from the entry at `path`.
    GetForm { connection: String, action: String, path: Path } -> Form;

    /// What a form would do, or why it is not yet filled in well. It sends nothing.
    PlanForm { connection: String, action: String, path: Path, answers: Answers } -> Plan;

    /// Carries out a form whose plan has no job.
    ApplyForm { connection: String, action: String, path: Path, answers: Answers } -> ();

    /// A container's access list, as of now.
    GetAccess { connection: String, path: Path } -> AccessList;

    /// Replaces an access list, unless it has changed since `version`, and gives the new one.
    SetAccess { connection: String, path: Path, version: String, grants: Vec<Grant> } -> AccessList;
}
