// Tables of many shapes, as queries for DuckDB. Their values depend on the row number alone.

const pick = (words, salt) => `[${words.map((word) => `'${word}'`)}][1 + (hash(i, ${salt}) % ${words.length})::INT]`;
const word = (salt) => pick(["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor"], salt);
const below = (limit, salt) => `(hash(i, ${salt}) % ${limit})::BIGINT`;
const from = (rows) => `FROM range(${rows}) t(i)`;
const each = (count, column) => Array.from({ length: count }, (_, at) => column(at)).join(", ");

/** W's columns. `change` is added to 1% of the quantities. */
export const likeW = (rows, change = 0) => `
  SELECT i AS id /* ${change} */, (hash(i, 1) >> 1)::BIGINT AS account_id,
    1 + ${below(199, 2)} + if(i % 100 = 0, ${change}, 0) AS quantity,
    (50 + hash(i, 3) % 99950) / 100 AS price, hash(i, 4) / 2 ** 64 AS score, hash(i, 5) % 2 = 0 AS active,
    ${pick(["Brazil", "Canada", "Germany", "India", "Japan", "Kenya", "México", "Norway"], 6)} AS country,
    ${word(7)} || '-' || (1000000 + hash(i, 8) % 9000000) AS sku,
    if(hash(i, 9) % 20 = 0, NULL, ${word(10)} || ' ' || ${word(11)}) AS note,
    make_timestamp(1704067200000000 + ${below(31622400000000, 12)}) AS created_at
  ${from(rows)}`;

const record = (depth) => (depth === 0 ? word(1) : `{n: ${below(1000, depth)}, tags: [${word(depth)}, 'x'], inner_record: ${record(depth - 1)}}`);
const phrase = (salt) => pick(["Größenwahn ", "Ἀλέξανδρος ", "東京都千代田区 ", "привет мир ", "🙂 naïve "], salt);

const shape = (name, rows, key, select) => ({ name, rows, key, sql: `SELECT ${select} ${from(rows)}` });
const sizeOfW = (rows) => ({ name: `W's columns, ${rows.toLocaleString("en")} rows`, rows, key: "account_id", sql: likeW(rows) });

/** `key` is the column to sort and profile. */
export const SHAPES = [
  sizeOfW(10),
  sizeOfW(50_000),
  sizeOfW(500_000),
  shape("10,000,000 rows of one number", 10_000_000, "k", `${below(1e9, 1)} AS k`),
  shape("2,000 columns, 1,000 rows", 1000, "c0", each(2000, (at) => `${at % 2 ? word(at) : below(1e6, at)} AS c${at}`)),
  shape("Records 8 deep, 50,000 rows", 50_000, "k", `[{a: ${word(1)}, b: ${below(1e6, 2)}}] AS k, ${record(8)} AS deep`),
  shape("2 kB of non-ASCII text, 20,000 rows", 20_000, "k", `repeat(${phrase(1)} || ${phrase(2)}, 60) || ${below(1e6, 3)} AS k`),
  shape("4 wide decimals, 200,000 rows", 200_000, "k0", each(4, (at) => `hash(i, ${at})::DECIMAL(38, 9) + ${below(1e8, 9)}::DECIMAL(8, 0) * 0.000000007 AS k${at}`)),
  shape("99% NULL, 200,000 rows", 200_000, "k0", each(6, (at) => `if(hash(6 * i + ${at}) % 100 = 0, ${at % 2 ? word(at) : below(1e6, 9)}, NULL) AS k${at}`)),
  shape("Already sorted, 200,000 rows", 200_000, "k", "'order-' || (10000000 + i) AS k, DATE '1900-01-01' + i::INT AS day"),
  shape("8 distinct values, 200,000 rows", 200_000, "k", `${word(1)} AS k, ${below(8, 2)} AS n`),
];
