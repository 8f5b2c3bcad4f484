//! The words that cannot be bare names. Quoting one word too many does no harm.

use std::{collections::HashSet, sync::LazyLock};

/// Words in lower case.
pub(crate) type Reserved = LazyLock<HashSet<&'static str>>;

pub(super) static GOOGLE_SQL: Reserved = LazyLock::new(|| GOOGLE_SQL_WORDS.split(' ').collect());
pub(super) static DUCKDB: Reserved = LazyLock::new(|| DUCKDB_WORDS.split(' ').collect());
pub(super) static DREMIO_AND_TRINO: Reserved =
    LazyLock::new(|| DREMIO_AND_TRINO_WORDS.split(' ').collect());

/// BigQuery's reserved keywords.
const GOOGLE_SQL_WORDS: &str = "\
    all and any array as asc assert_rows_modified at between by case cast collate contains create \
    cross cube current default define desc distinct else end enum escape except exclude exists \
    extract false fetch following for from full graph_table group grouping groups hash having if \
    ignore in inner intersect interval into is join lateral left like limit lookup merge natural \
    new no not null nulls of on or order outer over partition preceding proto qualify range \
    recursive respect right rollup rows select set some struct tablesample then to treat true \
    unbounded union unnest using when where window with within";

/// Those of `duckdb_keywords()` that are not "unreserved".
const DUCKDB_WORDS: &str = "\
    all analyse analyze and anti any array as asc asof asymmetric at authorization between bigint \
    binary bit boolean both by case cast char character check coalesce collate collation column \
    columns concurrently constraint create cross dec decimal default deferrable desc describe \
    distinct do else end except exists extract false fetch float for foreign freeze from full \
    generated glob grant group grouping grouping_id having ilike in initially inner inout int \
    integer intersect interval into is isnull join lambda lateral leading left like limit map \
    national natural nchar none not notnull null nullif numeric offset on only or order out outer \
    overlaps overlay pivot pivot_longer pivot_wider placing position positional precision primary \
    qualify real references returning right row select semi setof show similar smallint some \
    struct substring summarize symmetric table tablesample then time timestamp to trailing treat \
    trim true try_cast union unique unpack unpivot using values varchar variadic verbose when \
    where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces \
    xmlparse xmlpi xmlroot xmlserialize xmltable";

/// The SQL standard's, with those that Dremio and Trino add.
const DREMIO_AND_TRINO_WORDS: &str = "\
    abs access acos aes_decrypt aggregate all allocate allow alter analyze and any \
    approx_count_distinct approx_percentile are array array_avg array_cat array_compact \
    array_contains array_generate_range array_max array_max_cardinality array_min array_position \
    array_remove array_remove_at array_size array_sum array_to_string arrow as ascii asensitive \
    asin assign asymmetric at atan atan2 atomic authorization auto avg avoid base64 batch begin \
    begin_frame begin_partition between bigint bin bin_pack binary binary_string bit bit_and \
    bit_length bit_or bitwise_and bitwise_not bitwise_or bitwise_xor blob bool_and bool_or boolean \
    both branch branches bround btrim by cache call called cardinality cascaded case cast catalog \
    cbrt ceil ceiling change char char_length character character_length check chr classifier clob \
    close cloud coalesce col_like collate collect column columns commit compute concat concat_ws \
    condition connect constraint contains convert convert_from convert_replaceutf8 \
    convert_timezone convert_to copy corr corresponding cos cosh cot count covar_pop covar_samp \
    crc32 create cross cube cume_dist current current_catalog current_date current_date_utc \
    current_default_transform_group current_path current_role current_row current_schema \
    current_time current_timestamp current_transform_group_for_type current_user cursor cycle data \
    databases datasets date date_add date_diff date_format date_part date_sub date_trunc datediff \
    datetime datetype day dayofmonth dayofweek dayofyear deallocate dec decimal declare \
    dedupe_lookback_period default define degrees delete dense_rank deref describe deterministic \
    dimensions disallow disconnect display distinct double drop dynamic e each element else empty \
    empty_as_null encode end end_frame end_partition ends_with engine equals escape escape_char \
    every except exec execute exists exp expire explain extend external extract factorial false \
    fetch field field_delimiter file_format files filter first_value flatten float floor folder \
    for foreign frame_row free friday from from_hex full function fusion geo_beyond geo_distance \
    geo_nearby get global grant grants greatest group grouping groups hash having hex history hold \
    hour identity if ilike imindir import in include indicator initcap initial inner inout \
    insensitive insert instr int integer intersect intersection interval into is is_bigint is_int \
    is_member is_substr is_utf8 is_varchar isdate isnumeric job join json_array json_arrayagg \
    json_exists json_object json_objectagg json_query json_scope json_table json_value lag \
    language large last_day last_query_id last_value lateral lazy lcase lead leading least left \
    length levenshtein like like_regex limit listagg ln local localsort localtime localtimestamp \
    locate log log10 logs lower lpad lshift ltrim manifests map_keys map_values mask mask_first_n \
    mask_hash mask_last_n mask_show_first_n mask_show_last_n masking match match_condition \
    match_number match_recognize matches max max_file_size_mb maxdir md5 measure measures median \
    member merge metadata method min min_file_size_mb min_input_files mindir minus minute missing \
    mod modifies module monday monitor month months_between more multiset national natural nchar \
    nclob ndv new next next_day no none normalize normalize_string not notification_provider \
    notification_queue_reference now nth_value ntile null null_if nullif numeric nvl \
    occurrences_regex octet_length of offset old older_than omit on on_error one only open operate \
    optimize or order ordinal orphan out outer over overlaps overlay ownership parameter parse_url \
    partition partitions pattern per percent percent_rank percentile_cont percentile_disc period \
    permute pi pivot pmod policy portion position position_regex pow power precedes precision \
    prepare prev primary procedure project promotion qualify quarter query query_user quote \
    quote_char radians random range rank raw reads real record_delimiter recursive ref reference \
    references referencing reflection reflections refresh regex regexp_col_like regexp_extract \
    regexp_like regexp_matches regexp_replace regexp_split regr_avgx regr_avgy regr_count \
    regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy release remove rename repeat \
    repeatstr replace reset result retain_last retain_last_commits retain_last_snapshots return \
    returns reverse revoke rewrite right role rollback rollup round route row row_number rows rpad \
    rshift rtrim running safe_cast safe_offset safe_ordinal saturday savepoint schemas scope \
    scroll search second seek select semi sensitive session_user set sha sha1 sha256 sha512 show \
    sign similar similar_to sin sinh size skip smallint snapshot snapshots snapshots_older_than \
    some soundex specific specifictype split_part sql sqlexception sqlstate sqlwarning sqrt \
    st_fromgeohash st_geohash start starts_with static statistics stddev stddev_pop stddev_samp \
    stream string_binary strpos submultiset subset substr substring substring_index \
    substring_regex succeeds sum sunday symmetric system system_time system_user table tables \
    tablesample tag tags tan tanh target_file_size_mb tblproperties then thursday time time_format \
    timestamp timestamp_format timestampadd timestampdiff timestamptype timezone_hour \
    timezone_minute tinyint to to_char to_date to_hex to_number to_time to_timestamp toascii \
    trailing transaction_timestamp translate translate_regex translation treat trigger trim \
    trim_array trim_space true truncate try_cast tuesday typeof ucase uescape unbase64 unhex union \
    unique unix_timestamp unknown unnest unpivot unset update upper upsert usage use user using \
    vacuum value value_of values var_pop var_samp varbinary varchar variant varying versioning \
    view views wednesday week weekofyear when whenever where width_bucket window with within \
    without write xor year";
