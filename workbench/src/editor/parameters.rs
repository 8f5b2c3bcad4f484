//! What typing into a parameter's input, or pressing its switches, does.

use std::collections::BTreeMap;

use jobdeck_core::sql::{self, Dialect, Parameter, ParameterType};

use crate::protocol::InputState;

/// An `@name` in some SQL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParameterUse {
    /// Without the `@`.
    pub name: String,
    /// It stands where a list goes.
    pub takes_list: bool,
}

/// The parameters of `sql`, in order of first use.
pub fn parameter_uses(sql: &str, dialect: Dialect) -> Vec<ParameterUse> {
    let lists = sql::list_parameter_names(sql, dialect);
    let describe = |name: &str| ParameterUse {
        name: name.into(),
        takes_list: lists.iter().any(|list| list.eq_ignore_ascii_case(name)),
    };
    sql::parameter_names(sql, dialect).into_iter().map(describe).collect()
}

/// Puts `parameter` in place of the one with its name.
pub fn set_parameter(all: &mut Vec<Parameter>, parameter: Parameter) {
    all.retain(|other| !other.is_named(&parameter.name));
    all.push(parameter);
}

/// All that one parameter's input holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterInput {
    /// What a job would get.
    pub parameter: Parameter,
    /// The rest.
    pub state: InputState,
}

impl ParameterInput {
    /// The input for `used`. One that nobody has touched or declared proposes its type.
    pub fn find(
        used: &ParameterUse,
        given: &[Parameter],
        states: &BTreeMap<String, InputState>,
    ) -> Self {
        let given = given.iter().find(|given| given.is_named(&used.name)).cloned();
        let state = states.get(&used.name.to_lowercase()).cloned();
        let is_new = given.is_none() && state.is_none();
        let is_list = is_new && used.takes_list;
        let blank = || Parameter { is_list, ..Parameter::new(&used.name, ParameterType::Text, "") };
        Self {
            parameter: given.unwrap_or_else(blank),
            state: state.unwrap_or(InputState { proposes_type: is_new, ..InputState::default() }),
        }
    }

    /// Puts it where [`find`](Self::find) looks.
    pub fn store(self, given: &mut Vec<Parameter>, states: &mut BTreeMap<String, InputState>) {
        states.insert(self.parameter.name.to_lowercase(), self.state);
        set_parameter(given, self.parameter);
    }

    /// After the user has typed `value`.
    pub fn with_value(mut self, value: String) -> Self {
        self.parameter.value = Some(value);
        if self.state.proposes_type {
            self.parameter.kind = self.parameter.proposed_type();
        }
        self
    }

    /// After its place in the SQL has become that of a list, or has ceased to be. `None` if it stays
    /// as it is, as one with a chosen type does.
    pub fn following(mut self, used: &ParameterUse) -> Option<Self> {
        let is_outdated = self.state.proposes_type && self.parameter.is_list != used.takes_list;
        let value = self.parameter.value.clone().filter(|_| is_outdated)?;
        self.parameter.is_list = used.takes_list;
        Some(self.with_value(value))
    }

    /// After the user has chosen a type. A list is never NULL.
    pub fn with_type(mut self, kind: ParameterType, is_list: bool) -> Self {
        if is_list && self.parameter.value.is_none() {
            self = self.with_null_toggled();
        }
        self.parameter.kind = kind;
        self.parameter.is_list = is_list;
        self.state.proposes_type = false;
        self
    }

    /// After the user has switched NULL on or off.
    pub fn with_null_toggled(mut self) -> Self {
        match self.parameter.value.take() {
            Some(value) => self.state.value_before_null = value,
            None => self.parameter.value = Some(std::mem::take(&mut self.state.value_before_null)),
        }
        self
    }
}
