//! Which part of a workbench answers which call.

use jobdeck_core::Result;

use crate::{protocol::*, stored::Pinned, workbench::Workbench};

/// A call that a workbench answers. Every call of the protocol is one, or the crate does not compile.
pub trait Answer: Call {
    /// Works out the reply. [`Workbench::call`] is the way to ask for it.
    fn answer(self, workbench: &Workbench) -> impl Future<Output = Result<Self::Reply>>;
}

impl Workbench {
    /// Answers a call, once the workbench has been [`Open`]ed.
    pub async fn call<C: Answer>(&self, call: C) -> Result<C::Reply> {
        if C::NAME != Open::NAME {
            self.until_open().await;
        }
        call.answer(self).await
    }
}

/// Hands each call to a method of one part.
macro_rules! answered_by {
    ($($part:ident { $($call:ident => $method:ident,)* })*) => {$($(
        impl Answer for $call {
            async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
                workbench.$part.$method(self).await
            }
        }
    )*)*};
}

answered_by! {
    connections {
        AddConnection => add_connection,
        SaveConnection => save_connection,
        TestConnection => test_connection,
        CheckConnection => check_connection,
        WarmUp => warm_up,
        BeginSignOn => begin_sign_on,
        PollSignOn => poll_sign_on,
        PinProject => pin_project,
        SetBillingProject => set_billing_project,
    }
    tabs {
        KeepClosedTabs => keep_closed_tabs,
        ListClosedTabs => list_closed_tabs,
        ReopenTab => reopen_tab,
        SaveTab => save_tab,
        AmendTab => amend_tab,
        CloseTab => close_tab,
    }
    catalogs {
        GetTree => get_tree,
        FindTables => find_tables,
        ListChildren => list_children,
        DescribeEntry => describe_entry,
        RefreshCatalog => refresh_catalog,
        PreviewTable => preview_table,
        ListActions => list_actions,
        GetForm => get_form,
        PlanForm => plan_form,
        ApplyForm => apply_form,
        GetAccess => get_access,
        SetAccess => set_access,
    }
    completer {
        Complete => complete,
        DescribeName => describe_name,
    }
    results {
        Summarize => summarize,
        CopyCells => copy_cells,
        SetView => set_view,
        HideFields => hide_fields,
        ListTimeZones => list_time_zones,
        ProfileColumn => profile_column,
        GetOverviews => get_overviews,
        MakePivot => make_pivot,
        OpenPivotCell => open_pivot_cell,
        ListValues => list_values,
        CancelTask => cancel_task,
        Inspect => inspect,
        InspectRaw => inspect_raw,
        CopyNode => copy_node,
        GetWindow => get_window,
        ReleaseResult => release_result,
        FetchRows => fetch_rows,
        RetryRows => retry_rows,
        LoadRows => load_rows,
    }
    stored {
        ListStoredResults => list,
        PinResult => pin,
        DeleteStoredResults => delete_stored,
        SetResultBudget => set_budget,
    }
    jobs {
        Run => run,
        EndSession => end_session,
        IsTransactionLost => is_transaction_lost,
        ListReferences => list_references,
        OpenJob => open_job,
        Cancel => cancel,
        GetJob => get_job,
        Recheck => recheck,
        Describe => describe,
        PrepareExplain => prepare_explain,
        TabulateJobs => tabulate,
        PrepareRerun => prepare_rerun,
        Writes => writes,
        Estimate => estimate,
        ListServerJobs => list_server_jobs,
        DeleteJob => delete_job,
        RestoreJobs => restore_jobs,
        DeleteHistory => delete_history,
        GetStatements => get_statements,
        RunLoad => run_load,
        PreviewFiles => preview_files,
        PreviewKeep => preview_keep,
        UseStoredRows => use_stored_rows,
        OpenAsSql => open_as_sql,
        DrawChart => draw_chart,
    }
    comparer {
        PairColumns => pair_columns,
        Compare => compare,
    }
    local_storage {
        GetLocalStorage => get_local_storage,
        DownloadDatabase => download_database,
        DeleteDatabase => delete_database,
        DownloadExtension => download_extension,
        DownloadJobFiles => download_job_files,
        ListLocalTables => list_local_tables,
    }
    queries {
        ListQueries => list,
        OpenQuery => open,
        CheckQueries => check,
        AddQuery => add,
        SaveQuery => save,
    }
    own_queries {
        MoveQueries => move_queries,
        DeleteQuery => delete,
        ListVersions => list_versions,
        ExportQueries => export,
    }
    query_folder {
        ScanFolder => scan,
    }
    team_queries {
        FetchTeamQueries => fetch,
    }
    transfer {
        ExportWorkspace => export_workspace,
        ImportWorkspace => import_workspace,
    }
}

impl Answer for Open {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.open(self).await
    }
}

impl Answer for Wake {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.wake().await;
        Ok(())
    }
}

impl Answer for SignIn {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        let session = workbench.connections.sign_in(self).await?;
        workbench.jobs.resume().await;
        Ok(session)
    }
}

impl Answer for SignOut {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        let connection = self.connection.clone();
        workbench.connections.sign_out(self).await?;
        workbench.stored.delete_of(&connection, Pinned::Stay).await
    }
}

impl Answer for RemoveConnection {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.remove_connection(self).await
    }
}

impl Answer for SearchHistory {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.jobs.history.search_page(self).await
    }
}

impl Answer for FindResults {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.jobs.history.find_results(self).await
    }
}

impl Answer for GetResult {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        workbench.results.release_if_outdated(&self.result).await;
        let result = workbench.jobs.open_result(&self.result).await?;
        let first = GetWindow::first(self.result, result.rows.columns());
        Ok(result.summary(workbench.results.get_window(first).await.ok()))
    }
}

impl Answer for Export {
    async fn answer(self, workbench: &Workbench) -> Result<Self::Reply> {
        let id = self.result.clone();
        workbench.results.export(self, workbench.jobs.open_result(&id)).await
    }
}
