//! Opening one cell as a tree.

use jobdeck_core::{
    Result,
    data::arrays::array_at,
    result::{CellTree, ColumnPath, Node},
};

use super::OpenResults;
use crate::{
    id::ResultId,
    protocol::{CopyNode, Inspect, InspectRaw},
};

impl OpenResults {
    pub(crate) async fn inspect(&self, call: Inspect) -> Result<Node> {
        self.cell_tree(&call.result, call.row, &call.column).await?.open(&call.node, call.offset)
    }

    pub(crate) async fn inspect_raw(&self, call: InspectRaw) -> Result<Node> {
        self.cell_tree(&call.result, call.row, &call.column).await?.open_raw(call.offset)
    }

    pub(crate) async fn copy_node(&self, call: CopyNode) -> Result<String> {
        self.cell_tree(&call.result, call.row, &call.column).await?.text(&call.node)
    }

    async fn cell_tree(&self, id: &ResultId, row: u64, path: &ColumnPath) -> Result<CellTree> {
        let result = self.get(id)?;
        // A cell can be opened while its page is still on the way.
        if row < result.state().rows && result.applied().table().is_none() {
            result.scrolled().load(row..row + 1).await?;
        }
        let hidden = result.hidden();
        let (batch, row) = result.row(row)?;
        let column = hidden.column(result.rows.columns(), path)?;
        let array = hidden.array(array_at(&batch, path, row..row + 1)?, path)?;
        CellTree::new(column, &array, result.applied().zone.clone())
    }
}
