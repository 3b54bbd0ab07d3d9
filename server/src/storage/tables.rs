//! The tables and their columns, for copying a whole database without naming any.

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

pub(super) struct Table {
    pub name: String,
    /// Each one's name, and its type as SQLite has it declared.
    pub columns: Vec<(String, String)>,
}

/// `None` for NULL.
pub(super) enum Cell<'a> {
    Whole(Option<i64>),
    Fraction(Option<f64>),
    Words(Option<&'a str>),
    Bytes(Option<&'a [u8]>),
}

/// Those of an SQLite database that hold the server's data.
pub(super) async fn list(sqlite: &mut AnyConnection) -> sqlx::Result<Vec<Table>> {
    let names = sqlx::query_scalar(
        "SELECT name FROM sqlite_master
         WHERE type = 'table' AND name NOT LIKE 'sqlite%'
           AND name NOT IN ('schema_version', 'backup_files', 'cluster', 'servers') ORDER BY name",
    );
    let names: Vec<String> = names.fetch_all(&mut *sqlite).await?;
    let mut tables = Vec::new();
    for name in names {
        let columns = sqlx::query_as("SELECT name, type FROM pragma_table_info($1) ORDER BY cid").bind(name.clone());
        tables.push(Table { name, columns: columns.fetch_all(&mut *sqlite).await? });
    }
    Ok(tables)
}

impl Table {
    /// Puts its name in place of `TABLE`, and its columns' in place of `COLUMNS`.
    pub fn text(&self, sql: &str) -> String {
        let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
        let columns = Vec::from_iter(self.columns.iter().map(|(name, _)| quoted(name))).join(", ");
        sql.replace("TABLE", &quoted(&self.name)).replace("COLUMNS", &columns)
    }

    pub fn sql(&self, sql: &str) -> AssertSqlSafe<String> {
        AssertSqlSafe(self.text(sql))
    }

    pub fn cells<'a>(&'a self, row: &'a AnyRow) -> impl Iterator<Item = sqlx::Result<Cell<'a>>> {
        self.columns.iter().enumerate().map(|(at, (_, kind))| match kind.as_str() {
            "BIGINT" => row.try_get(at).map(Cell::Whole),
            "TEXT" => row.try_get(at).map(Cell::Words),
            "BLOB" => row.try_get(at).map(Cell::Bytes),
            _ => row.try_get(at).map(Cell::Fraction),
        })
    }
}
