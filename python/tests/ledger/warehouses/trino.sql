-- What seamgate left in format 1. harness/format_1.py tells its story. Never edit it.
create schema format_one;
create schema format_one_dbt_test__audit;
create schema format_one_published;
create schema format_one_seamgate;
create schema format_one_seamgate_quarantine;
create schema format_one_seamgate_releases;
CREATE TABLE iceberg.format_one.events (
   id integer,
   night integer,
   customer varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one.events values
(2, 2, 'a'),
(1, 1, 'a'),
(3, 3, 'a'),
(3, 3, 'a');
CREATE TABLE iceberg.format_one.fct (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one.fct values
(1),
(1),
(2),
(2),
(3),
(3),
(3),
(3);
CREATE TABLE iceberg.format_one_dbt_test__audit.one_customer (
   failures bigint,
   offending_keys bigint,
   left_rows bigint,
   right_rows bigint,
   unmatched_left_rows bigint,
   observed_max_matches bigint,
   predicted_rows bigint,
   actual_rows bigint,
   duplicate_left_keys bigint,
   problem varchar,
   key_1 varchar,
   left_count bigint,
   right_count bigint
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_dbt_test__audit.one_customer values
(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
CREATE TABLE iceberg.format_one_seamgate.changes (
   change_id bigint,
   recorded_at timestamp(6),
   kind varchar,
   release bigint,
   invocation_id varchar,
   author varchar,
   reason varchar,
   horizon varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.changes values
(1, timestamp '2020-03-02 11:45:42.359103', 'promote', 1, '44194070-d0e3-4796-8014-57d7259721fe', null, null, '{"seen_until": "2020-03-02T11:45:42.359103", "runs": ["44194070-d0e3-4796-8014-57d7259721fe"], "carried": [["model.shop.events", "44194070-d0e3-4796-8014-57d7259721fe"]]}'),
(3, timestamp '2020-03-02 11:46:11.809712', 'rollback', 3, null, 'on-call', 'it''s too early', null),
(4, timestamp '2020-03-02 11:46:21.439742', 'promote', 4, '32312823-67f0-4def-9644-3e8556258a50', null, null, '{"seen_until": "2020-03-02T11:46:21.439742", "runs": ["32312823-67f0-4def-9644-3e8556258a50", "83d0326e-6e9e-4123-a089-34e3dbe85f96"], "carried": [["model.shop.events", "32312823-67f0-4def-9644-3e8556258a50"]]}'),
(2, timestamp '2020-03-02 11:46:00.580109', 'promote', 2, '83d0326e-6e9e-4123-a089-34e3dbe85f96', null, null, '{"seen_until": "2020-03-02T11:46:00.580109", "runs": ["44194070-d0e3-4796-8014-57d7259721fe", "83d0326e-6e9e-4123-a089-34e3dbe85f96"], "carried": [["model.shop.events", "83d0326e-6e9e-4123-a089-34e3dbe85f96"]]}');
CREATE TABLE iceberg.format_one_seamgate.declarations (
   change_id bigint,
   recorded_at timestamp(6),
   kind varchar,
   unique_id varchar,
   model varchar,
   subject varchar,
   fingerprint varchar,
   declaration varchar,
   summary varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.declarations values
(1, timestamp '2020-03-02 11:45:42.359103', 'check', 'model.shop.fct', 'fct', 'one_customer', '6098126f8471aa21', '[{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}]', null),
(1, timestamp '2020-03-02 11:45:42.359103', 'check', 'model.shop.events', 'events', 'one_event', '37c816cfdf9ab815', '[{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}]', null);
CREATE TABLE iceberg.format_one_seamgate.holds (
   change_id bigint,
   recorded_at timestamp(6),
   unique_id varchar,
   model varchar,
   invocation_id varchar,
   build_status varchar,
   is_latest boolean,
   reason varchar,
   message varchar,
   subject varchar,
   check_id varchar,
   result_invocation_id varchar,
   failures bigint,
   upstream_id varchar,
   upstream_invocation_id varchar,
   evidence varchar,
   is_final boolean,
   override_id bigint
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.holds values
(4, timestamp '2020-03-02 11:46:21.439742', 'model.shop.events', 'events', '32312823-67f0-4def-9644-3e8556258a50', 'success', true, 'check_failed', 'one_event failed, with 1 failure', 'one_event', 'test.shop.one_event.39d6dbfba3', '32312823-67f0-4def-9644-3e8556258a50', 1, null, null, 'format_one_seamgate_quarantine.e4_events_092a1205', false, null),
(4, timestamp '2020-03-02 11:46:21.439742', 'model.shop.fct', 'fct', '32312823-67f0-4def-9644-3e8556258a50', 'success', true, 'check_failed', 'one_customer failed, with 6 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', '32312823-67f0-4def-9644-3e8556258a50', 6, null, null, 'format_one_seamgate_quarantine.e4_fct_218d1c1d', false, null);
CREATE TABLE iceberg.format_one_seamgate.intents (
   change_id bigint,
   recorded_at timestamp(6),
   phase varchar,
   part bigint,
   parts bigint,
   plan varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.intents values
(3, timestamp '2020-03-02 11:46:11.809712', 'switch', 1, 1, '{"steps": [{"step": "Serve", "doing": "Serving dim", "view": ["iceberg", "format_one_published", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r1_dim_96558e07"]}], "rows": [["releases", [3, {"time": "2020-03-02T11:46:11.809712"}, 3, "rollback", 1, "model.shop.dim", "dim", "format_one_published", "dim", "r1_dim_96558e07", "44194070-d0e3-4796-8014-57d7259721fe", {"time": "2020-03-02T11:45:38.596601"}, true, "{}"]], ["changes", [3, {"time": "2020-03-02T11:46:11.809712"}, "rollback", 3, null, "on-call", "it''s too early", null]]]}'),
(1, timestamp '2020-03-02 11:45:42.359103', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Releasing", "database": "iceberg", "schema": "format_one_seamgate_releases"}, {"step": "Move", "doing": "Moving dim", "source": ["iceberg", "format_one", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r1_dim_96558e07"]}, {"step": "Copy", "doing": "Copying events", "source": ["iceberg", "format_one", "events"], "table": ["iceberg", "format_one_seamgate_releases", "r1_events_42a5b481"]}, {"step": "Move", "doing": "Moving fct", "source": ["iceberg", "format_one", "fct"], "table": ["iceberg", "format_one_seamgate_releases", "r1_fct_0df7f39d"]}, {"step": "CreateSchema", "doing": "Creating format_one_published", "database": "iceberg", "schema": "format_one_published"}]}'),
(1, timestamp '2020-03-02 11:45:42.359103', 'switch', 1, 1, '{"steps": [{"step": "Serve", "doing": "Serving dim", "view": ["iceberg", "format_one_published", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r1_dim_96558e07"]}, {"step": "Serve", "doing": "Serving events", "view": ["iceberg", "format_one_published", "events"], "table": ["iceberg", "format_one_seamgate_releases", "r1_events_42a5b481"]}, {"step": "Serve", "doing": "Serving fct", "view": ["iceberg", "format_one_published", "fct"], "table": ["iceberg", "format_one_seamgate_releases", "r1_fct_0df7f39d"]}, {"step": "Define", "doing": "Creating format_one_published.seamgate_status", "view": ["iceberg", "format_one_published", "seamgate_status"], "query": "\nselect\n    verdict.model,\n    served.view_name,\n    served.\"release\",\n    served.recorded_at as published_at,\n    served.built_at,\n    date_diff(''second'', served.built_at, cast(current_timestamp(6) at time zone ''UTC'' as timestamp(6))) as age_seconds,\n    verdict.max_age_seconds,\n    coalesce(date_diff(''second'', served.built_at, cast(current_timestamp(6) at time zone ''UTC'' as timestamp(6))) > verdict.max_age_seconds, false) as is_stale,\n    verdict.outcome = ''held'' as is_held,\n    verdict.owner,\n    verdict.grain,\n    verdict.unique_id\nfrom (select * from (select *, row_number() over (partition by unique_id order by change_id desc) as place from \"iceberg\".\"format_one_seamgate\".\"verdicts\" where true) as ranked where place = 1) as verdict\nleft join (select * from (select *, row_number() over (partition by view_schema, view_name order by change_id desc) as view_place from (select * from (select *, row_number() over (partition by unique_id order by change_id desc) as place from \"iceberg\".\"format_one_seamgate\".\"releases\" where kind <> ''adopt'') as ranked where place = 1) as of_models where true) as ranked where view_place = 1) as served on served.unique_id = verdict.unique_id\nwhere verdict.view_schema = ''format_one_published''\n    and (verdict.outcome <> ''retired'' or served.unique_id is not null)"}, {"step": "Define", "doing": "Creating format_one_published.seamgate_measurements", "view": ["iceberg", "format_one_published", "seamgate_measurements"], "query": "\nselect\n    served.model,\n    served.\"release\",\n    measured.model as measured_model,\n    measured.check_identity as check_name,\n    measured.check_type,\n    measured.status,\n    measured.measured_at,\n    total.measure,\n    total.amount,\n    total.amount_text,\n    measured.check_id\nfrom (select * from (select *, row_number() over (partition by view_schema, view_name order by change_id desc) as view_place from (select * from (select *, row_number() over (partition by unique_id order by change_id desc) as place from \"iceberg\".\"format_one_seamgate\".\"releases\" where kind <> ''adopt'') as ranked where place = 1) as of_models where true) as ranked where view_place = 1) as served\njoin \"iceberg\".\"format_one_seamgate\".\"release_checks\" as behind on behind.table_name = served.table_name\njoin \"iceberg\".\"format_one_seamgate\".\"measurements\" as measured\n    on measured.check_id = behind.check_id and measured.invocation_id = behind.invocation_id\njoin \"iceberg\".\"format_one_seamgate\".\"totals\" as total\n    on total.check_id = behind.check_id and total.invocation_id = behind.invocation_id\nwhere served.view_schema = ''format_one_published''"}], "rows": [["releases", [1, {"time": "2020-03-02T11:45:42.359103"}, 1, "publish", 1, "model.shop.dim", "dim", "format_one_published", "dim", "r1_dim_96558e07", "44194070-d0e3-4796-8014-57d7259721fe", {"time": "2020-03-02T11:45:38.596601"}, true, "{}"]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "release", "format_one_seamgate_releases", "r1_dim_96558e07", "model.shop.dim", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "view", "format_one_published", "dim", "model.shop.dim", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["releases", [1, {"time": "2020-03-02T11:45:42.359103"}, 1, "publish", 1, "model.shop.events", "events", "format_one_published", "events", "r1_events_42a5b481", "44194070-d0e3-4796-8014-57d7259721fe", {"time": "2020-03-02T11:45:38.840042"}, true, "{}"]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "release", "format_one_seamgate_releases", "r1_events_42a5b481", "model.shop.events", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "view", "format_one_published", "events", "model.shop.events", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["releases", [1, {"time": "2020-03-02T11:45:42.359103"}, 1, "publish", 1, "model.shop.fct", "fct", "format_one_published", "fct", "r1_fct_0df7f39d", "44194070-d0e3-4796-8014-57d7259721fe", {"time": "2020-03-02T11:45:39.154060"}, true, "{}"]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "release", "format_one_seamgate_releases", "r1_fct_0df7f39d", "model.shop.fct", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["release_checks", [1, {"time": "2020-03-02T11:45:42.359103"}, "r1_fct_0df7f39d", "test.shop.one_customer.801b82bf00", "44194070-d0e3-4796-8014-57d7259721fe"]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "view", "format_one_published", "fct", "model.shop.fct", "44194070-d0e3-4796-8014-57d7259721fe", null, null, null]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "view", "format_one_published", "seamgate_status", null, null, null, null, null]], ["objects", [1, {"time": "2020-03-02T11:45:42.359103"}, "created", "view", "format_one_published", "seamgate_measurements", null, null, null, null, null]], ["verdicts", [1, {"time": "2020-03-02T11:45:42.359103"}, "model.shop.dim", "dim", "44194070-d0e3-4796-8014-57d7259721fe", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["verdicts", [1, {"time": "2020-03-02T11:45:42.359103"}, "model.shop.events", "events", "44194070-d0e3-4796-8014-57d7259721fe", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["verdicts", [1, {"time": "2020-03-02T11:45:42.359103"}, "model.shop.fct", "fct", "44194070-d0e3-4796-8014-57d7259721fe", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["declarations", [1, {"time": "2020-03-02T11:45:42.359103"}, "check", "model.shop.fct", "fct", "one_customer", "6098126f8471aa21", "[{\"name\": \"one_customer\", \"arguments\": {\"left\": \"source(''raw'', ''orders'')\", \"right\": \"source(''raw'', ''customers'')\", \"keys\": \"customer\", \"relationship\": \"many_to_one\"}, \"config\": {}}]", null]], ["declarations", [1, {"time": "2020-03-02T11:45:42.359103"}, "check", "model.shop.events", "events", "one_event", "37c816cfdf9ab815", "[{\"name\": \"one_event\", \"arguments\": {\"column_name\": \"id\"}, \"config\": {\"where\": \"night = (select max(night) from format_one_raw.orders)\"}}]", null]], ["measurements", [1, {"time": "2020-03-02T11:45:42.359103"}, {"time": "2020-03-02T11:45:40.814687"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "one_customer", "seamgate.cardinality", "model.shop.fct", "fct", "pass", 0, "{\"name\": \"one_customer\", \"arguments\": {\"left\": \"source(''raw'', ''orders'')\", \"right\": \"source(''raw'', ''customers'')\", \"keys\": \"customer\", \"relationship\": \"many_to_one\"}, \"config\": {}}", "{\"failures\": 0, \"offending_keys\": 0, \"left_rows\": 1, \"right_rows\": 1, \"unmatched_left_rows\": 0, \"observed_max_matches\": 1, \"predicted_rows\": 1, \"actual_rows\": 1, \"duplicate_left_keys\": 0}", "[]"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "failures", 0.0, "0"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "offending_keys", 0.0, "0"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "left_rows", 1.0, "1"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "right_rows", 1.0, "1"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "unmatched_left_rows", 0.0, "0"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "observed_max_matches", 1.0, "1"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "predicted_rows", 1.0, "1"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "actual_rows", 1.0, "1"]], ["totals", [1, {"time": "2020-03-02T11:45:42.359103"}, "44194070-d0e3-4796-8014-57d7259721fe", "test.shop.one_customer.801b82bf00", "duplicate_left_keys", 0.0, "0"]], ["changes", [1, {"time": "2020-03-02T11:45:42.359103"}, "promote", 1, "44194070-d0e3-4796-8014-57d7259721fe", null, null, "{\"seen_until\": \"2020-03-02T11:45:42.359103\", \"runs\": [\"44194070-d0e3-4796-8014-57d7259721fe\"], \"carried\": [[\"model.shop.events\", \"44194070-d0e3-4796-8014-57d7259721fe\"]]}"]]]}'),
(2, timestamp '2020-03-02 11:46:00.580109', 'switch', 1, 1, '{"steps": [{"step": "Serve", "doing": "Serving dim", "view": ["iceberg", "format_one_published", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r2_dim_dc6eff14"]}, {"step": "Serve", "doing": "Serving events", "view": ["iceberg", "format_one_published", "events"], "table": ["iceberg", "format_one_seamgate_releases", "r2_events_2f63f2bf"]}, {"step": "Serve", "doing": "Serving fct", "view": ["iceberg", "format_one_published", "fct"], "table": ["iceberg", "format_one_seamgate_releases", "r2_fct_7050e0cf"]}], "rows": [["releases", [2, {"time": "2020-03-02T11:46:00.580109"}, 2, "publish", 2, "model.shop.dim", "dim", "format_one_published", "dim", "r2_dim_dc6eff14", "83d0326e-6e9e-4123-a089-34e3dbe85f96", {"time": "2020-03-02T11:45:54.027467"}, true, "{}"]], ["objects", [2, {"time": "2020-03-02T11:46:00.580109"}, "created", "release", "format_one_seamgate_releases", "r2_dim_dc6eff14", "model.shop.dim", "83d0326e-6e9e-4123-a089-34e3dbe85f96", null, null, null]], ["releases", [2, {"time": "2020-03-02T11:46:00.580109"}, 2, "publish", 2, "model.shop.events", "events", "format_one_published", "events", "r2_events_2f63f2bf", "83d0326e-6e9e-4123-a089-34e3dbe85f96", {"time": "2020-03-02T11:45:55.710970"}, true, "{}"]], ["objects", [2, {"time": "2020-03-02T11:46:00.580109"}, "created", "release", "format_one_seamgate_releases", "r2_events_2f63f2bf", "model.shop.events", "83d0326e-6e9e-4123-a089-34e3dbe85f96", null, null, null]], ["releases", [2, {"time": "2020-03-02T11:46:00.580109"}, 2, "publish", 2, "model.shop.fct", "fct", "format_one_published", "fct", "r2_fct_7050e0cf", "83d0326e-6e9e-4123-a089-34e3dbe85f96", {"time": "2020-03-02T11:45:56.394635"}, true, "{}"]], ["objects", [2, {"time": "2020-03-02T11:46:00.580109"}, "created", "release", "format_one_seamgate_releases", "r2_fct_7050e0cf", "model.shop.fct", "83d0326e-6e9e-4123-a089-34e3dbe85f96", null, null, null]], ["release_checks", [2, {"time": "2020-03-02T11:46:00.580109"}, "r2_fct_7050e0cf", "test.shop.one_customer.801b82bf00", "83d0326e-6e9e-4123-a089-34e3dbe85f96"]], ["verdicts", [2, {"time": "2020-03-02T11:46:00.580109"}, "model.shop.dim", "dim", "83d0326e-6e9e-4123-a089-34e3dbe85f96", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["verdicts", [2, {"time": "2020-03-02T11:46:00.580109"}, "model.shop.events", "events", "83d0326e-6e9e-4123-a089-34e3dbe85f96", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["verdicts", [2, {"time": "2020-03-02T11:46:00.580109"}, "model.shop.fct", "fct", "83d0326e-6e9e-4123-a089-34e3dbe85f96", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["measurements", [2, {"time": "2020-03-02T11:46:00.580109"}, {"time": "2020-03-02T11:45:58.424872"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "one_customer", "seamgate.cardinality", "model.shop.fct", "fct", "pass", 0, "{\"name\": \"one_customer\", \"arguments\": {\"left\": \"source(''raw'', ''orders'')\", \"right\": \"source(''raw'', ''customers'')\", \"keys\": \"customer\", \"relationship\": \"many_to_one\"}, \"config\": {}}", "{\"failures\": 0, \"offending_keys\": 0, \"left_rows\": 2, \"right_rows\": 1, \"unmatched_left_rows\": 0, \"observed_max_matches\": 1, \"predicted_rows\": 2, \"actual_rows\": 2, \"duplicate_left_keys\": 0}", "[]"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "failures", 0.0, "0"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "offending_keys", 0.0, "0"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "left_rows", 2.0, "2"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "right_rows", 1.0, "1"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "unmatched_left_rows", 0.0, "0"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "observed_max_matches", 1.0, "1"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "predicted_rows", 2.0, "2"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "actual_rows", 2.0, "2"]], ["totals", [2, {"time": "2020-03-02T11:46:00.580109"}, "83d0326e-6e9e-4123-a089-34e3dbe85f96", "test.shop.one_customer.801b82bf00", "duplicate_left_keys", 0.0, "0"]], ["changes", [2, {"time": "2020-03-02T11:46:00.580109"}, "promote", 2, "83d0326e-6e9e-4123-a089-34e3dbe85f96", null, null, "{\"seen_until\": \"2020-03-02T11:46:00.580109\", \"runs\": [\"44194070-d0e3-4796-8014-57d7259721fe\", \"83d0326e-6e9e-4123-a089-34e3dbe85f96\"], \"carried\": [[\"model.shop.events\", \"83d0326e-6e9e-4123-a089-34e3dbe85f96\"]]}"]]]}'),
(4, timestamp '2020-03-02 11:46:21.439742', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Quarantining", "database": "iceberg", "schema": "format_one_seamgate_quarantine"}, {"step": "Store", "doing": "Quarantining the candidate of events", "table": ["iceberg", "format_one_seamgate_quarantine", "c4_events_7eef0b16"], "query": "select * from \"iceberg\".\"format_one\".\"events\" as held limit 100000"}, {"step": "Store", "doing": "Quarantining the evidence of events", "table": ["iceberg", "format_one_seamgate_quarantine", "e4_events_092a1205"], "query": "select * from (\nselect\n    id as unique_field,\n    count(*) as n_records\n\nfrom (select * from \"iceberg\".\"format_one\".\"events\" where night = (select max(night) from format_one_raw.orders)) dbt_subquery\nwhere id is not null\ngroup by id\nhaving count(*) > 1\n) as held limit 100000"}, {"step": "Store", "doing": "Quarantining the candidate of fct", "table": ["iceberg", "format_one_seamgate_quarantine", "c4_fct_4d249b6d"], "query": "select * from \"iceberg\".\"format_one\".\"fct\" as held limit 100000"}, {"step": "Store", "doing": "Quarantining the evidence of fct", "table": ["iceberg", "format_one_seamgate_quarantine", "e4_fct_218d1c1d"], "query": "select * from \"iceberg\".\"format_one_dbt_test__audit\".\"one_customer\" as held limit 100000"}, {"step": "CreateSchema", "doing": "Releasing", "database": "iceberg", "schema": "format_one_seamgate_releases"}, {"step": "Move", "doing": "Moving dim", "source": ["iceberg", "format_one", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r4_dim_973b8934"]}]}'),
(4, timestamp '2020-03-02 11:46:21.439742', 'switch', 1, 1, '{"steps": [{"step": "Serve", "doing": "Serving dim", "view": ["iceberg", "format_one_published", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r4_dim_973b8934"]}], "rows": [["objects", [4, {"time": "2020-03-02T11:46:21.439742"}, "created", "candidate", "format_one_seamgate_quarantine", "c4_events_7eef0b16", "model.shop.events", "32312823-67f0-4def-9644-3e8556258a50", null, 4, false]], ["objects", [4, {"time": "2020-03-02T11:46:21.439742"}, "created", "evidence", "format_one_seamgate_quarantine", "e4_events_092a1205", "model.shop.events", "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_event.39d6dbfba3", 1, false]], ["objects", [4, {"time": "2020-03-02T11:46:21.439742"}, "created", "candidate", "format_one_seamgate_quarantine", "c4_fct_4d249b6d", "model.shop.fct", "32312823-67f0-4def-9644-3e8556258a50", null, 8, false]], ["objects", [4, {"time": "2020-03-02T11:46:21.439742"}, "created", "evidence", "format_one_seamgate_quarantine", "e4_fct_218d1c1d", "model.shop.fct", "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", 1, false]], ["releases", [4, {"time": "2020-03-02T11:46:21.439742"}, 4, "publish", 4, "model.shop.dim", "dim", "format_one_published", "dim", "r4_dim_973b8934", "32312823-67f0-4def-9644-3e8556258a50", {"time": "2020-03-02T11:46:16.533924"}, true, "{}"]], ["objects", [4, {"time": "2020-03-02T11:46:21.439742"}, "created", "release", "format_one_seamgate_releases", "r4_dim_973b8934", "model.shop.dim", "32312823-67f0-4def-9644-3e8556258a50", null, null, null]], ["verdicts", [4, {"time": "2020-03-02T11:46:21.439742"}, "model.shop.dim", "dim", "32312823-67f0-4def-9644-3e8556258a50", "published", "format_one_published", null, null, null, null, "{}", "[]"]], ["verdicts", [4, {"time": "2020-03-02T11:46:21.439742"}, "model.shop.events", "events", "32312823-67f0-4def-9644-3e8556258a50", "held", "format_one_published", null, null, null, null, "{\"one_event\": 1}", "[]"]], ["verdicts", [4, {"time": "2020-03-02T11:46:21.439742"}, "model.shop.fct", "fct", "32312823-67f0-4def-9644-3e8556258a50", "held", "format_one_published", null, null, null, null, "{\"one_customer\": 1}", "[]"]], ["holds", [4, {"time": "2020-03-02T11:46:21.439742"}, "model.shop.events", "events", "32312823-67f0-4def-9644-3e8556258a50", "success", true, "check_failed", "one_event failed, with 1 failure", "one_event", "test.shop.one_event.39d6dbfba3", "32312823-67f0-4def-9644-3e8556258a50", 1, null, null, "format_one_seamgate_quarantine.e4_events_092a1205", false, null]], ["holds", [4, {"time": "2020-03-02T11:46:21.439742"}, "model.shop.fct", "fct", "32312823-67f0-4def-9644-3e8556258a50", "success", true, "check_failed", "one_customer failed, with 6 failures", "one_customer", "test.shop.one_customer.801b82bf00", "32312823-67f0-4def-9644-3e8556258a50", 6, null, null, "format_one_seamgate_quarantine.e4_fct_218d1c1d", false, null]], ["measurements", [4, {"time": "2020-03-02T11:46:21.439742"}, {"time": "2020-03-02T11:46:18.184380"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_event.39d6dbfba3", "one_event", "unique", "model.shop.events", "events", "fail", 1, "{\"name\": \"one_event\", \"arguments\": {\"column_name\": \"id\"}, \"config\": {\"where\": \"night = (select max(night) from format_one_raw.orders)\"}}", "{}", "[{\"unique_field\": 3, \"n_records\": 2}]"]], ["measurements", [4, {"time": "2020-03-02T11:46:21.439742"}, {"time": "2020-03-02T11:46:19.200715"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "one_customer", "seamgate.cardinality", "model.shop.fct", "fct", "fail", 6, "{\"name\": \"one_customer\", \"arguments\": {\"left\": \"source(''raw'', ''orders'')\", \"right\": \"source(''raw'', ''customers'')\", \"keys\": \"customer\", \"relationship\": \"many_to_one\"}, \"config\": {}}", "{\"failures\": 6, \"offending_keys\": 1, \"left_rows\": 4, \"right_rows\": 2, \"unmatched_left_rows\": 0, \"observed_max_matches\": 2, \"predicted_rows\": 8, \"actual_rows\": 8, \"duplicate_left_keys\": 0}", "[{\"problem\": \"duplicate_right_key\", \"key_1\": \"a\", \"left_count\": 4, \"right_count\": 2}]"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "failures", 6.0, "6"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "offending_keys", 1.0, "1"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "left_rows", 4.0, "4"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "right_rows", 2.0, "2"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "unmatched_left_rows", 0.0, "0"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "observed_max_matches", 2.0, "2"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "predicted_rows", 8.0, "8"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "actual_rows", 8.0, "8"]], ["totals", [4, {"time": "2020-03-02T11:46:21.439742"}, "32312823-67f0-4def-9644-3e8556258a50", "test.shop.one_customer.801b82bf00", "duplicate_left_keys", 0.0, "0"]], ["changes", [4, {"time": "2020-03-02T11:46:21.439742"}, "promote", 4, "32312823-67f0-4def-9644-3e8556258a50", null, null, "{\"seen_until\": \"2020-03-02T11:46:21.439742\", \"runs\": [\"32312823-67f0-4def-9644-3e8556258a50\", \"83d0326e-6e9e-4123-a089-34e3dbe85f96\"], \"carried\": [[\"model.shop.events\", \"32312823-67f0-4def-9644-3e8556258a50\"]]}"]]]}'),
(2, timestamp '2020-03-02 11:46:00.580109', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Releasing", "database": "iceberg", "schema": "format_one_seamgate_releases"}, {"step": "Move", "doing": "Moving dim", "source": ["iceberg", "format_one", "dim"], "table": ["iceberg", "format_one_seamgate_releases", "r2_dim_dc6eff14"]}, {"step": "Copy", "doing": "Copying events", "source": ["iceberg", "format_one", "events"], "table": ["iceberg", "format_one_seamgate_releases", "r2_events_2f63f2bf"]}, {"step": "Move", "doing": "Moving fct", "source": ["iceberg", "format_one", "fct"], "table": ["iceberg", "format_one_seamgate_releases", "r2_fct_7050e0cf"]}]}');
CREATE TABLE iceberg.format_one_seamgate.ledger_format (
   version bigint
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.ledger_format values
(1);
CREATE TABLE iceberg.format_one_seamgate.measurements (
   change_id bigint,
   recorded_at timestamp(6),
   measured_at timestamp(6),
   invocation_id varchar,
   check_id varchar,
   check_identity varchar,
   check_type varchar,
   unique_id varchar,
   model varchar,
   status varchar,
   failures bigint,
   declaration varchar,
   totals varchar,
   evidence varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.measurements values
(2, timestamp '2020-03-02 11:46:00.580109', timestamp '2020-03-02 11:45:58.424872', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 2, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 2, "actual_rows": 2, "duplicate_left_keys": 0}', '[]'),
(1, timestamp '2020-03-02 11:45:42.359103', timestamp '2020-03-02 11:45:40.814687', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 1, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 1, "actual_rows": 1, "duplicate_left_keys": 0}', '[]'),
(4, timestamp '2020-03-02 11:46:21.439742', timestamp '2020-03-02 11:46:18.184380', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_event.39d6dbfba3', 'one_event', 'unique', 'model.shop.events', 'events', 'fail', 1, '{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}', '{}', '[{"unique_field": 3, "n_records": 2}]'),
(4, timestamp '2020-03-02 11:46:21.439742', timestamp '2020-03-02 11:46:19.200715', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'fail', 6, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 6, "offending_keys": 1, "left_rows": 4, "right_rows": 2, "unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 8, "actual_rows": 8, "duplicate_left_keys": 0}', '[{"problem": "duplicate_right_key", "key_1": "a", "left_count": 4, "right_count": 2}]');
CREATE TABLE iceberg.format_one_seamgate.node_results (
   invocation_id varchar,
   unique_id varchar,
   status varchar,
   started_at timestamp(6),
   completed_at timestamp(6),
   failures bigint,
   message varchar,
   fingerprint varchar,
   details varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.node_results values
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.dim', 'began', null, null, null, null, null, null),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.events', 'began', null, null, null, null, null, null),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.fct', 'began', null, null, null, null, null, null),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.dim', 'success', timestamp '2020-03-02 11:46:16.032736', timestamp '2020-03-02 11:46:16.524336', null, null, 'e3d2acc3d312147b', '{"relation": ["iceberg", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.dim', 'success', timestamp '2020-03-02 11:45:52.997641', timestamp '2020-03-02 11:45:54.012754', null, null, 'e3d2acc3d312147b', '{"relation": ["iceberg", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.dim', 'began', null, null, null, null, null, null),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.events', 'began', null, null, null, null, null, null),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.fct', 'began', null, null, null, null, null, null),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.dim', 'success', timestamp '2020-03-02 11:45:38.243445', timestamp '2020-03-02 11:45:38.583696', null, null, 'e3d2acc3d312147b', '{"relation": ["iceberg", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.events', 'success', timestamp '2020-03-02 11:45:54.026253', timestamp '2020-03-02 11:45:55.696257', null, null, 'fc50fd5ad48dcd83', '{"relation": ["iceberg", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.fct', 'success', timestamp '2020-03-02 11:45:55.702973', timestamp '2020-03-02 11:45:56.379922', null, null, 'c9a6acc2f42adf4a', '{"relation": ["iceberg", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.events', 'success', timestamp '2020-03-02 11:46:16.531926', timestamp '2020-03-02 11:46:17.334724', null, null, 'fc50fd5ad48dcd83', '{"relation": ["iceberg", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.fct', 'success', timestamp '2020-03-02 11:46:17.338800', timestamp '2020-03-02 11:46:17.753266', null, null, 'c9a6acc2f42adf4a', '{"relation": ["iceberg", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:46:17.757231', timestamp '2020-03-02 11:46:17.830379', null, null, '4b436b759d512627', '{"relation": ["iceberg", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_event.39d6dbfba3', 'fail', timestamp '2020-03-02 11:46:17.833526', timestamp '2020-03-02 11:46:18.174792', 1, 'Got 1 result, configured to fail if != 0', '6272eb99034f1b9e', null),
('32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'fail', timestamp '2020-03-02 11:46:18.179148', timestamp '2020-03-02 11:46:19.191127', 6, 'Got 6 results, configured to fail if != 0', '7ed60b3415ba3094', null),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.events', 'success', timestamp '2020-03-02 11:45:38.590794', timestamp '2020-03-02 11:45:38.827137', null, null, 'fc50fd5ad48dcd83', '{"relation": ["iceberg", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.fct', 'success', timestamp '2020-03-02 11:45:38.831422', timestamp '2020-03-02 11:45:39.141155', null, null, 'c9a6acc2f42adf4a', '{"relation": ["iceberg", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('44194070-d0e3-4796-8014-57d7259721fe', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:45:39.146501', timestamp '2020-03-02 11:45:39.214824', null, null, '4b436b759d512627', '{"relation": ["iceberg", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_event.39d6dbfba3', 'pass', timestamp '2020-03-02 11:45:39.219999', timestamp '2020-03-02 11:45:39.638906', 0, null, '6272eb99034f1b9e', null),
('44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'pass', timestamp '2020-03-02 11:45:39.643897', timestamp '2020-03-02 11:45:40.801782', 0, null, '7ed60b3415ba3094', null),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.dim', 'began', null, null, null, null, null, null),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.events', 'began', null, null, null, null, null, null),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('32312823-67f0-4def-9644-3e8556258a50', 'model.shop.fct', 'began', null, null, null, null, null, null),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:45:56.393034', timestamp '2020-03-02 11:45:56.486827', null, null, '4b436b759d512627', '{"relation": ["iceberg", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_event.39d6dbfba3', 'pass', timestamp '2020-03-02 11:45:56.491364', timestamp '2020-03-02 11:45:57.352628', 0, null, '6272eb99034f1b9e', null),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'pass', timestamp '2020-03-02 11:45:57.357160', timestamp '2020-03-02 11:45:58.410159', 0, null, '7ed60b3415ba3094', null);
CREATE TABLE iceberg.format_one_seamgate.objects (
   change_id bigint,
   recorded_at timestamp(6),
   event varchar,
   kind varchar,
   object_schema varchar,
   object_name varchar,
   unique_id varchar,
   invocation_id varchar,
   check_id varchar,
   row_count bigint,
   is_cut boolean
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.objects values
(2, timestamp '2020-03-02 11:46:00.580109', 'created', 'release', 'format_one_seamgate_releases', 'r2_dim_dc6eff14', 'model.shop.dim', '83d0326e-6e9e-4123-a089-34e3dbe85f96', null, null, null),
(2, timestamp '2020-03-02 11:46:00.580109', 'created', 'release', 'format_one_seamgate_releases', 'r2_events_2f63f2bf', 'model.shop.events', '83d0326e-6e9e-4123-a089-34e3dbe85f96', null, null, null),
(2, timestamp '2020-03-02 11:46:00.580109', 'created', 'release', 'format_one_seamgate_releases', 'r2_fct_7050e0cf', 'model.shop.fct', '83d0326e-6e9e-4123-a089-34e3dbe85f96', null, null, null),
(4, timestamp '2020-03-02 11:46:21.439742', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_events_7eef0b16', 'model.shop.events', '32312823-67f0-4def-9644-3e8556258a50', null, 4, false),
(4, timestamp '2020-03-02 11:46:21.439742', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_events_092a1205', 'model.shop.events', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_event.39d6dbfba3', 1, false),
(4, timestamp '2020-03-02 11:46:21.439742', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_fct_4d249b6d', 'model.shop.fct', '32312823-67f0-4def-9644-3e8556258a50', null, 8, false),
(4, timestamp '2020-03-02 11:46:21.439742', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_fct_218d1c1d', 'model.shop.fct', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 1, false),
(4, timestamp '2020-03-02 11:46:21.439742', 'created', 'release', 'format_one_seamgate_releases', 'r4_dim_973b8934', 'model.shop.dim', '32312823-67f0-4def-9644-3e8556258a50', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'release', 'format_one_seamgate_releases', 'r1_dim_96558e07', 'model.shop.dim', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'view', 'format_one_published', 'dim', 'model.shop.dim', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'release', 'format_one_seamgate_releases', 'r1_events_42a5b481', 'model.shop.events', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'view', 'format_one_published', 'events', 'model.shop.events', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'release', 'format_one_seamgate_releases', 'r1_fct_0df7f39d', 'model.shop.fct', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'view', 'format_one_published', 'fct', 'model.shop.fct', '44194070-d0e3-4796-8014-57d7259721fe', null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'view', 'format_one_published', 'seamgate_status', null, null, null, null, null),
(1, timestamp '2020-03-02 11:45:42.359103', 'created', 'view', 'format_one_published', 'seamgate_measurements', null, null, null, null, null);
CREATE TABLE iceberg.format_one_seamgate.overrides (
   change_id bigint,
   recorded_at timestamp(6),
   unique_id varchar,
   model varchar,
   invocation_id varchar,
   author varchar,
   reason varchar,
   expires_at timestamp(6),
   accepted varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
CREATE TABLE iceberg.format_one_seamgate.release_checks (
   change_id bigint,
   recorded_at timestamp(6),
   table_name varchar,
   check_id varchar,
   invocation_id varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.release_checks values
(2, timestamp '2020-03-02 11:46:00.580109', 'r2_fct_7050e0cf', 'test.shop.one_customer.801b82bf00', '83d0326e-6e9e-4123-a089-34e3dbe85f96'),
(1, timestamp '2020-03-02 11:45:42.359103', 'r1_fct_0df7f39d', 'test.shop.one_customer.801b82bf00', '44194070-d0e3-4796-8014-57d7259721fe');
CREATE TABLE iceberg.format_one_seamgate.releases (
   change_id bigint,
   recorded_at timestamp(6),
   release bigint,
   kind varchar,
   origin bigint,
   unique_id varchar,
   model varchar,
   view_schema varchar,
   view_name varchar,
   table_name varchar,
   invocation_id varchar,
   built_at timestamp(6),
   has_rows boolean,
   grants varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.releases values
(4, timestamp '2020-03-02 11:46:21.439742', 4, 'publish', 4, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r4_dim_973b8934', '32312823-67f0-4def-9644-3e8556258a50', timestamp '2020-03-02 11:46:16.533924', true, '{}'),
(3, timestamp '2020-03-02 11:46:11.809712', 3, 'rollback', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_96558e07', '44194070-d0e3-4796-8014-57d7259721fe', timestamp '2020-03-02 11:45:38.596601', true, '{}'),
(2, timestamp '2020-03-02 11:46:00.580109', 2, 'publish', 2, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r2_dim_dc6eff14', '83d0326e-6e9e-4123-a089-34e3dbe85f96', timestamp '2020-03-02 11:45:54.027467', true, '{}'),
(2, timestamp '2020-03-02 11:46:00.580109', 2, 'publish', 2, 'model.shop.events', 'events', 'format_one_published', 'events', 'r2_events_2f63f2bf', '83d0326e-6e9e-4123-a089-34e3dbe85f96', timestamp '2020-03-02 11:45:55.710970', true, '{}'),
(2, timestamp '2020-03-02 11:46:00.580109', 2, 'publish', 2, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r2_fct_7050e0cf', '83d0326e-6e9e-4123-a089-34e3dbe85f96', timestamp '2020-03-02 11:45:56.394635', true, '{}'),
(1, timestamp '2020-03-02 11:45:42.359103', 1, 'publish', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_96558e07', '44194070-d0e3-4796-8014-57d7259721fe', timestamp '2020-03-02 11:45:38.596601', true, '{}'),
(1, timestamp '2020-03-02 11:45:42.359103', 1, 'publish', 1, 'model.shop.events', 'events', 'format_one_published', 'events', 'r1_events_42a5b481', '44194070-d0e3-4796-8014-57d7259721fe', timestamp '2020-03-02 11:45:38.840042', true, '{}'),
(1, timestamp '2020-03-02 11:45:42.359103', 1, 'publish', 1, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r1_fct_0df7f39d', '44194070-d0e3-4796-8014-57d7259721fe', timestamp '2020-03-02 11:45:39.154060', true, '{}');
CREATE TABLE iceberg.format_one_seamgate.runs (
   invocation_id varchar,
   event varchar,
   command varchar,
   target_name varchar,
   dbt_version varchar,
   partial_kind varchar,
   settings varchar,
   machine_at timestamp(6),
   recorded_at timestamp(6)
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.runs values
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:58.745331', timestamp '2020-03-02 11:45:58.755369'),
('83d0326e-6e9e-4123-a089-34e3dbe85f96', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:52.406453', timestamp '2020-03-02 11:45:52.421166'),
('44194070-d0e3-4796-8014-57d7259721fe', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:38.013562', timestamp '2020-03-02 11:45:38.026467'),
('32312823-67f0-4def-9644-3e8556258a50', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:46:19.487378', timestamp '2020-03-02 11:46:19.495827'),
('32312823-67f0-4def-9644-3e8556258a50', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:46:15.799339', timestamp '2020-03-02 11:46:15.808927'),
('44194070-d0e3-4796-8014-57d7259721fe', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:41.039167', timestamp '2020-03-02 11:45:41.049692');
CREATE TABLE iceberg.format_one_seamgate.totals (
   change_id bigint,
   recorded_at timestamp(6),
   invocation_id varchar,
   check_id varchar,
   measure varchar,
   amount double,
   amount_text varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.totals values
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'failures', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'left_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'actual_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:42.359103', '44194070-d0e3-4796-8014-57d7259721fe', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'failures', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'left_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.000000e+00, '1'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.000000e+00, '1'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'actual_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:46:00.580109', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'failures', 6.000000e+00, '6'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'offending_keys', 1.000000e+00, '1'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'left_rows', 4.000000e+00, '4'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'right_rows', 2.000000e+00, '2'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 2.000000e+00, '2'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 8.000000e+00, '8'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'actual_rows', 8.000000e+00, '8'),
(4, timestamp '2020-03-02 11:46:21.439742', '32312823-67f0-4def-9644-3e8556258a50', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0');
CREATE TABLE iceberg.format_one_seamgate.verdicts (
   change_id bigint,
   recorded_at timestamp(6),
   unique_id varchar,
   model varchar,
   invocation_id varchar,
   outcome varchar,
   view_schema varchar,
   group_name varchar,
   owner varchar,
   grain varchar,
   max_age_seconds bigint,
   open_checks varchar,
   warnings varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate.verdicts values
(4, timestamp '2020-03-02 11:46:21.439742', 'model.shop.dim', 'dim', '32312823-67f0-4def-9644-3e8556258a50', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(4, timestamp '2020-03-02 11:46:21.439742', 'model.shop.events', 'events', '32312823-67f0-4def-9644-3e8556258a50', 'held', 'format_one_published', null, null, null, null, '{"one_event": 1}', '[]'),
(4, timestamp '2020-03-02 11:46:21.439742', 'model.shop.fct', 'fct', '32312823-67f0-4def-9644-3e8556258a50', 'held', 'format_one_published', null, null, null, null, '{"one_customer": 1}', '[]'),
(2, timestamp '2020-03-02 11:46:00.580109', 'model.shop.dim', 'dim', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(2, timestamp '2020-03-02 11:46:00.580109', 'model.shop.events', 'events', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(2, timestamp '2020-03-02 11:46:00.580109', 'model.shop.fct', 'fct', '83d0326e-6e9e-4123-a089-34e3dbe85f96', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(1, timestamp '2020-03-02 11:45:42.359103', 'model.shop.dim', 'dim', '44194070-d0e3-4796-8014-57d7259721fe', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(1, timestamp '2020-03-02 11:45:42.359103', 'model.shop.events', 'events', '44194070-d0e3-4796-8014-57d7259721fe', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(1, timestamp '2020-03-02 11:45:42.359103', 'model.shop.fct', 'fct', '44194070-d0e3-4796-8014-57d7259721fe', 'published', 'format_one_published', null, null, null, null, '{}', '[]');
CREATE TABLE iceberg.format_one_seamgate_quarantine.c4_events_7eef0b16 (
   id integer,
   night integer,
   customer varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_quarantine.c4_events_7eef0b16 values
(1, 1, 'a'),
(2, 2, 'a'),
(3, 3, 'a'),
(3, 3, 'a');
CREATE TABLE iceberg.format_one_seamgate_quarantine.c4_fct_4d249b6d (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_quarantine.c4_fct_4d249b6d values
(1),
(1),
(2),
(2),
(3),
(3),
(3),
(3);
CREATE TABLE iceberg.format_one_seamgate_quarantine.e4_events_092a1205 (
   unique_field integer,
   n_records bigint
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_quarantine.e4_events_092a1205 values
(3, 2);
CREATE TABLE iceberg.format_one_seamgate_quarantine.e4_fct_218d1c1d (
   failures bigint,
   offending_keys bigint,
   left_rows bigint,
   right_rows bigint,
   unmatched_left_rows bigint,
   observed_max_matches bigint,
   predicted_rows bigint,
   actual_rows bigint,
   duplicate_left_keys bigint,
   problem varchar,
   key_1 varchar,
   left_count bigint,
   right_count bigint
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_quarantine.e4_fct_218d1c1d values
(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
CREATE TABLE iceberg.format_one_seamgate_releases.r1_dim_96558e07 (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r1_dim_96558e07 values
(1);
CREATE TABLE iceberg.format_one_seamgate_releases.r1_events_42a5b481 (
   id integer,
   night integer,
   customer varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r1_events_42a5b481 values
(1, 1, 'a');
CREATE TABLE iceberg.format_one_seamgate_releases.r1_fct_0df7f39d (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r1_fct_0df7f39d values
(1);
CREATE TABLE iceberg.format_one_seamgate_releases.r2_dim_dc6eff14 (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r2_dim_dc6eff14 values
(2);
CREATE TABLE iceberg.format_one_seamgate_releases.r2_events_2f63f2bf (
   id integer,
   night integer,
   customer varchar
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r2_events_2f63f2bf values
(1, 1, 'a'),
(2, 2, 'a');
CREATE TABLE iceberg.format_one_seamgate_releases.r2_fct_7050e0cf (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r2_fct_7050e0cf values
(1),
(2);
CREATE TABLE iceberg.format_one_seamgate_releases.r4_dim_973b8934 (
   id integer
)
WITH (
   format = 'PARQUET',
   format_version = 2
);
insert into format_one_seamgate_releases.r4_dim_973b8934 values
(3);
CREATE VIEW iceberg.format_one.dim SECURITY DEFINER AS
SELECT *
FROM
  "iceberg"."format_one_seamgate_releases"."r4_dim_973b8934";
CREATE VIEW iceberg.format_one.over_dim SECURITY DEFINER AS
SELECT *
FROM
  "iceberg"."format_one"."dim";
CREATE VIEW iceberg.format_one_published.dim SECURITY DEFINER AS
SELECT *
FROM
  "iceberg"."format_one_seamgate_releases"."r4_dim_973b8934";
CREATE VIEW iceberg.format_one_published.events SECURITY DEFINER AS
SELECT *
FROM
  "iceberg"."format_one_seamgate_releases"."r2_events_2f63f2bf";
CREATE VIEW iceberg.format_one_published.fct SECURITY DEFINER AS
SELECT *
FROM
  "iceberg"."format_one_seamgate_releases"."r2_fct_7050e0cf";
CREATE VIEW iceberg.format_one_published.seamgate_measurements SECURITY DEFINER AS
SELECT
  served.model
, served."release"
, measured.model measured_model
, measured.check_identity check_name
, measured.check_type
, measured.status
, measured.measured_at
, total.measure
, total.amount
, total.amount_text
, measured.check_id
FROM
  ((((
   SELECT *
   FROM
     (
      SELECT
        *
      , row_number() OVER (PARTITION BY view_schema, view_name ORDER BY change_id DESC) view_place
      FROM
        (
         SELECT *
         FROM
           (
            SELECT
              *
            , row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) place
            FROM
              "iceberg"."format_one_seamgate"."releases"
            WHERE (kind <> 'adopt')
         )  ranked
         WHERE (place = 1)
      )  of_models
      WHERE true
   )  ranked
   WHERE (view_place = 1)
)  served
INNER JOIN "iceberg"."format_one_seamgate"."release_checks" behind ON (behind.table_name = served.table_name))
INNER JOIN "iceberg"."format_one_seamgate"."measurements" measured ON ((measured.check_id = behind.check_id) AND (measured.invocation_id = behind.invocation_id)))
INNER JOIN "iceberg"."format_one_seamgate"."totals" total ON ((total.check_id = behind.check_id) AND (total.invocation_id = behind.invocation_id)))
WHERE (served.view_schema = 'format_one_published');
CREATE VIEW iceberg.format_one_published.seamgate_status SECURITY DEFINER AS
SELECT
  verdict.model
, served.view_name
, served."release"
, served.recorded_at published_at
, served.built_at
, date_diff('second', served.built_at, CAST(current_timestamp(6) AT TIME ZONE 'UTC' AS timestamp(6))) age_seconds
, verdict.max_age_seconds
, COALESCE((date_diff('second', served.built_at, CAST(current_timestamp(6) AT TIME ZONE 'UTC' AS timestamp(6))) > verdict.max_age_seconds), false) is_stale
, (verdict.outcome = 'held') is_held
, verdict.owner
, verdict.grain
, verdict.unique_id
FROM
  ((
   SELECT *
   FROM
     (
      SELECT
        *
      , row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) place
      FROM
        "iceberg"."format_one_seamgate"."verdicts"
      WHERE true
   )  ranked
   WHERE (place = 1)
)  verdict
LEFT JOIN (
   SELECT *
   FROM
     (
      SELECT
        *
      , row_number() OVER (PARTITION BY view_schema, view_name ORDER BY change_id DESC) view_place
      FROM
        (
         SELECT *
         FROM
           (
            SELECT
              *
            , row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) place
            FROM
              "iceberg"."format_one_seamgate"."releases"
            WHERE (kind <> 'adopt')
         )  ranked
         WHERE (place = 1)
      )  of_models
      WHERE true
   )  ranked
   WHERE (view_place = 1)
)  served ON (served.unique_id = verdict.unique_id))
WHERE ((verdict.view_schema = 'format_one_published') AND ((verdict.outcome <> 'retired') OR (served.unique_id IS NOT NULL)));
