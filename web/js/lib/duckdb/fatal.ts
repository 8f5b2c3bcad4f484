/** After this, DuckDB's state is unknown. */
export class Fatal extends Error {
  override name = "Fatal";
}

/** A trap or a stack overflow leaves DuckDB's state unknown, unlike an error in SQL or from a file. */
export const isFatal = (error: Error) =>
  (error.name !== "Error" && !(error instanceof DOMException)) || /^(\{"exception_type":")?FATAL/.test(error.message);
