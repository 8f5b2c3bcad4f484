//! Opening one cell as a tree.

use super::Shown;
use crate::{
    Result,
    protocol::*,
    result::{ColumnPath, Node, arrays::array_at, inspect::Branch, value::Reader},
    workbench::{Answer, Workbench},
};

impl Answer for Inspect {
    async fn answer(self, bench: &Workbench) -> Result<Node> {
        let open = |branch: Branch| branch.open(self.offset);
        with_branch(&*bench.shown(&self.job)?, self.row, &self.column, &self.node, open).await
    }
}

impl Answer for CopyNode {
    async fn answer(self, bench: &Workbench) -> Result<String> {
        let text = |branch: Branch| branch.text();
        with_branch(&*bench.shown(&self.job)?, self.row, &self.column, &self.node, text).await
    }
}

async fn with_branch<T>(
    shown: &Shown,
    row: u64,
    path: &ColumnPath,
    node: &[u32],
    read: impl FnOnce(Branch) -> T,
) -> Result<T> {
    // A cell can be opened while its page is still on the way.
    if row < shown.state().rows {
        shown.results.load(row..row + 1).await?;
    }
    let (hidden, (batch, row)) = (shown.hidden(), shown.row(row)?);
    let column = hidden.column(shown.results.columns(), path)?;
    let reader = Reader::new(&column, &hidden.array(array_at(&batch, path, row..row + 1)?, path)?)?;
    Branch::find(&column, reader.get(0), node, &shown.arranged().zone).map(read)
}
