-- What seamgate left in format 1. harness/format_1.py tells its story. Never edit it.
CREATE SCHEMA format_one;
CREATE SCHEMA format_one_dbt_test__audit;
CREATE SCHEMA format_one_published;
CREATE SCHEMA format_one_seamgate;
CREATE SCHEMA format_one_seamgate_quarantine;
CREATE SCHEMA format_one_seamgate_releases;
CREATE TABLE format_one_seamgate_releases.r4_dim_1e76759b (
    id integer
);
CREATE VIEW format_one.dim AS
 SELECT r4_dim_1e76759b.id
   FROM (format_one_seamgate_releases.r4_dim_1e76759b
     CROSS JOIN ( SELECT) read_only);
COMMENT ON VIEW format_one.dim IS 'seamgate moved this table into a release. The next dbt build replaces this view.';
CREATE TABLE format_one.events (
    id integer,
    night integer,
    customer character varying
);
CREATE TABLE format_one.fct (
    id integer
);
CREATE VIEW format_one.over_dim AS
 SELECT dim.id
   FROM format_one.dim;
CREATE TABLE format_one_dbt_test__audit.one_customer (
    failures bigint,
    offending_keys bigint,
    left_rows bigint,
    right_rows bigint,
    unmatched_left_rows bigint,
    observed_max_matches bigint,
    predicted_rows bigint,
    actual_rows bigint,
    duplicate_left_keys bigint,
    problem text,
    key_1 character varying,
    left_count bigint,
    right_count bigint
);
CREATE VIEW format_one_published.dim AS
 SELECT r4_dim_1e76759b.id
   FROM (format_one_seamgate_releases.r4_dim_1e76759b
     CROSS JOIN ( SELECT) read_only);
CREATE TABLE format_one_seamgate_releases.r2_events_5823e557 (
    id integer,
    night integer,
    customer character varying
);
CREATE VIEW format_one_published.events AS
 SELECT r2_events_5823e557.id,
    r2_events_5823e557.night,
    r2_events_5823e557.customer
   FROM (format_one_seamgate_releases.r2_events_5823e557
     CROSS JOIN ( SELECT) read_only);
CREATE TABLE format_one_seamgate_releases.r2_fct_cf1fffeb (
    id integer
);
CREATE VIEW format_one_published.fct AS
 SELECT r2_fct_cf1fffeb.id
   FROM (format_one_seamgate_releases.r2_fct_cf1fffeb
     CROSS JOIN ( SELECT) read_only);
CREATE TABLE format_one_seamgate.measurements (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    measured_at timestamp(6) without time zone,
    invocation_id text,
    check_id text,
    check_identity text,
    check_type text,
    unique_id text,
    model text,
    status text,
    failures bigint,
    declaration text,
    totals text,
    evidence text
);
CREATE TABLE format_one_seamgate.release_checks (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    table_name text,
    check_id text,
    invocation_id text
);
CREATE TABLE format_one_seamgate.releases (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    release bigint,
    kind text,
    origin bigint,
    unique_id text,
    model text,
    view_schema text,
    view_name text,
    table_name text,
    invocation_id text,
    built_at timestamp(6) without time zone,
    has_rows boolean,
    grants text
);
CREATE TABLE format_one_seamgate.totals (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    invocation_id text,
    check_id text,
    measure text,
    amount double precision,
    amount_text text
);
CREATE VIEW format_one_published.seamgate_measurements AS
 SELECT served.model,
    served.release,
    measured.model AS measured_model,
    measured.check_identity AS check_name,
    measured.check_type,
    measured.status,
    measured.measured_at,
    total.measure,
    total.amount,
    total.amount_text,
    measured.check_id
   FROM (((( SELECT ranked.change_id,
            ranked.recorded_at,
            ranked.release,
            ranked.kind,
            ranked.origin,
            ranked.unique_id,
            ranked.model,
            ranked.view_schema,
            ranked.view_name,
            ranked.table_name,
            ranked.invocation_id,
            ranked.built_at,
            ranked.has_rows,
            ranked.grants,
            ranked.place,
            ranked.view_place
           FROM ( SELECT of_models.change_id,
                    of_models.recorded_at,
                    of_models.release,
                    of_models.kind,
                    of_models.origin,
                    of_models.unique_id,
                    of_models.model,
                    of_models.view_schema,
                    of_models.view_name,
                    of_models.table_name,
                    of_models.invocation_id,
                    of_models.built_at,
                    of_models.has_rows,
                    of_models.grants,
                    of_models.place,
                    row_number() OVER (PARTITION BY of_models.view_schema, of_models.view_name ORDER BY of_models.change_id DESC) AS view_place
                   FROM ( SELECT ranked_1.change_id,
                            ranked_1.recorded_at,
                            ranked_1.release,
                            ranked_1.kind,
                            ranked_1.origin,
                            ranked_1.unique_id,
                            ranked_1.model,
                            ranked_1.view_schema,
                            ranked_1.view_name,
                            ranked_1.table_name,
                            ranked_1.invocation_id,
                            ranked_1.built_at,
                            ranked_1.has_rows,
                            ranked_1.grants,
                            ranked_1.place
                           FROM ( SELECT releases.change_id,
                                    releases.recorded_at,
                                    releases.release,
                                    releases.kind,
                                    releases.origin,
                                    releases.unique_id,
                                    releases.model,
                                    releases.view_schema,
                                    releases.view_name,
                                    releases.table_name,
                                    releases.invocation_id,
                                    releases.built_at,
                                    releases.has_rows,
                                    releases.grants,
                                    row_number() OVER (PARTITION BY releases.unique_id ORDER BY releases.change_id DESC) AS place
                                   FROM format_one_seamgate.releases
                                  WHERE (releases.kind <> 'adopt'::text)) ranked_1
                          WHERE (ranked_1.place = 1)) of_models
                  WHERE true) ranked
          WHERE (ranked.view_place = 1)) served
     JOIN format_one_seamgate.release_checks behind ON ((behind.table_name = served.table_name)))
     JOIN format_one_seamgate.measurements measured ON (((measured.check_id = behind.check_id) AND (measured.invocation_id = behind.invocation_id))))
     JOIN format_one_seamgate.totals total ON (((total.check_id = behind.check_id) AND (total.invocation_id = behind.invocation_id))))
  WHERE (served.view_schema = 'format_one_published'::text);
CREATE TABLE format_one_seamgate.verdicts (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    unique_id text,
    model text,
    invocation_id text,
    outcome text,
    view_schema text,
    group_name text,
    owner text,
    grain text,
    max_age_seconds bigint,
    open_checks text,
    warnings text
);
CREATE VIEW format_one_published.seamgate_status AS
 SELECT verdict.model,
    served.view_name,
    served.release,
    served.recorded_at AS published_at,
    served.built_at,
    (EXTRACT(epoch FROM ((CURRENT_TIMESTAMP AT TIME ZONE 'UTC'::text) - served.built_at)))::bigint AS age_seconds,
    verdict.max_age_seconds,
    COALESCE(((EXTRACT(epoch FROM ((CURRENT_TIMESTAMP AT TIME ZONE 'UTC'::text) - served.built_at)))::bigint > verdict.max_age_seconds), false) AS is_stale,
    (verdict.outcome = 'held'::text) AS is_held,
    verdict.owner,
    verdict.grain,
    verdict.unique_id
   FROM (( SELECT ranked.change_id,
            ranked.recorded_at,
            ranked.unique_id,
            ranked.model,
            ranked.invocation_id,
            ranked.outcome,
            ranked.view_schema,
            ranked.group_name,
            ranked.owner,
            ranked.grain,
            ranked.max_age_seconds,
            ranked.open_checks,
            ranked.warnings,
            ranked.place
           FROM ( SELECT verdicts.change_id,
                    verdicts.recorded_at,
                    verdicts.unique_id,
                    verdicts.model,
                    verdicts.invocation_id,
                    verdicts.outcome,
                    verdicts.view_schema,
                    verdicts.group_name,
                    verdicts.owner,
                    verdicts.grain,
                    verdicts.max_age_seconds,
                    verdicts.open_checks,
                    verdicts.warnings,
                    row_number() OVER (PARTITION BY verdicts.unique_id ORDER BY verdicts.change_id DESC) AS place
                   FROM format_one_seamgate.verdicts
                  WHERE true) ranked
          WHERE (ranked.place = 1)) verdict
     LEFT JOIN ( SELECT ranked.change_id,
            ranked.recorded_at,
            ranked.release,
            ranked.kind,
            ranked.origin,
            ranked.unique_id,
            ranked.model,
            ranked.view_schema,
            ranked.view_name,
            ranked.table_name,
            ranked.invocation_id,
            ranked.built_at,
            ranked.has_rows,
            ranked.grants,
            ranked.place,
            ranked.view_place
           FROM ( SELECT of_models.change_id,
                    of_models.recorded_at,
                    of_models.release,
                    of_models.kind,
                    of_models.origin,
                    of_models.unique_id,
                    of_models.model,
                    of_models.view_schema,
                    of_models.view_name,
                    of_models.table_name,
                    of_models.invocation_id,
                    of_models.built_at,
                    of_models.has_rows,
                    of_models.grants,
                    of_models.place,
                    row_number() OVER (PARTITION BY of_models.view_schema, of_models.view_name ORDER BY of_models.change_id DESC) AS view_place
                   FROM ( SELECT ranked_1.change_id,
                            ranked_1.recorded_at,
                            ranked_1.release,
                            ranked_1.kind,
                            ranked_1.origin,
                            ranked_1.unique_id,
                            ranked_1.model,
                            ranked_1.view_schema,
                            ranked_1.view_name,
                            ranked_1.table_name,
                            ranked_1.invocation_id,
                            ranked_1.built_at,
                            ranked_1.has_rows,
                            ranked_1.grants,
                            ranked_1.place
                           FROM ( SELECT releases.change_id,
                                    releases.recorded_at,
                                    releases.release,
                                    releases.kind,
                                    releases.origin,
                                    releases.unique_id,
                                    releases.model,
                                    releases.view_schema,
                                    releases.view_name,
                                    releases.table_name,
                                    releases.invocation_id,
                                    releases.built_at,
                                    releases.has_rows,
                                    releases.grants,
                                    row_number() OVER (PARTITION BY releases.unique_id ORDER BY releases.change_id DESC) AS place
                                   FROM format_one_seamgate.releases
                                  WHERE (releases.kind <> 'adopt'::text)) ranked_1
                          WHERE (ranked_1.place = 1)) of_models
                  WHERE true) ranked
          WHERE (ranked.view_place = 1)) served ON ((served.unique_id = verdict.unique_id)))
  WHERE ((verdict.view_schema = 'format_one_published'::text) AND ((verdict.outcome <> 'retired'::text) OR (served.unique_id IS NOT NULL)));
CREATE TABLE format_one_seamgate.changes (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    kind text,
    release bigint,
    invocation_id text,
    author text,
    reason text,
    horizon text
);
CREATE TABLE format_one_seamgate.declarations (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    kind text,
    unique_id text,
    model text,
    subject text,
    fingerprint text,
    declaration text,
    summary text
);
CREATE TABLE format_one_seamgate.holds (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    unique_id text,
    model text,
    invocation_id text,
    build_status text,
    is_latest boolean,
    reason text,
    message text,
    subject text,
    check_id text,
    result_invocation_id text,
    failures bigint,
    upstream_id text,
    upstream_invocation_id text,
    evidence text,
    is_final boolean,
    override_id bigint
);
CREATE TABLE format_one_seamgate.intents (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    phase text,
    part bigint,
    parts bigint,
    plan text
);
CREATE TABLE format_one_seamgate.ledger_format (
    version bigint
);
CREATE TABLE format_one_seamgate.node_results (
    invocation_id text,
    unique_id text,
    status text,
    started_at timestamp(6) without time zone,
    completed_at timestamp(6) without time zone,
    failures bigint,
    message text,
    fingerprint text,
    details text
);
CREATE TABLE format_one_seamgate.objects (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    event text,
    kind text,
    object_schema text,
    object_name text,
    unique_id text,
    invocation_id text,
    check_id text,
    row_count bigint,
    is_cut boolean
);
CREATE TABLE format_one_seamgate.overrides (
    change_id bigint,
    recorded_at timestamp(6) without time zone,
    unique_id text,
    model text,
    invocation_id text,
    author text,
    reason text,
    expires_at timestamp(6) without time zone,
    accepted text
);
CREATE TABLE format_one_seamgate.runs (
    invocation_id text,
    event text,
    command text,
    target_name text,
    dbt_version text,
    partial_kind text,
    settings text,
    machine_at timestamp(6) without time zone,
    recorded_at timestamp(6) without time zone,
    pg_snapshot text DEFAULT (pg_current_snapshot())::text
);
CREATE TABLE format_one_seamgate_quarantine.c4_events_71261e03 (
    id integer,
    night integer,
    customer character varying
);
CREATE TABLE format_one_seamgate_quarantine.c4_fct_c3026db3 (
    id integer
);
CREATE TABLE format_one_seamgate_quarantine.e4_events_e86d564a (
    unique_field integer,
    n_records bigint
);
CREATE TABLE format_one_seamgate_quarantine.e4_fct_29434d28 (
    failures bigint,
    offending_keys bigint,
    left_rows bigint,
    right_rows bigint,
    unmatched_left_rows bigint,
    observed_max_matches bigint,
    predicted_rows bigint,
    actual_rows bigint,
    duplicate_left_keys bigint,
    problem text,
    key_1 character varying,
    left_count bigint,
    right_count bigint
);
CREATE TABLE format_one_seamgate_releases.r1_dim_07a54cbb (
    id integer
);
CREATE TABLE format_one_seamgate_releases.r1_events_dcce5df4 (
    id integer,
    night integer,
    customer character varying
);
CREATE TABLE format_one_seamgate_releases.r1_fct_d10874c1 (
    id integer
);
CREATE TABLE format_one_seamgate_releases.r2_dim_99734d3a (
    id integer
);
INSERT INTO format_one.events VALUES
	(1, 1, 'a'),
	(2, 2, 'a'),
	(3, 3, 'a'),
	(3, 3, 'a');
INSERT INTO format_one.fct VALUES
	(1),
	(1),
	(2),
	(2),
	(3),
	(3),
	(3),
	(3);
INSERT INTO format_one_dbt_test__audit.one_customer VALUES
	(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
INSERT INTO format_one_seamgate.changes VALUES
	(1, '2020-03-02 11:45:22.937757', 'promote', 1, '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, '{"seen_until": "2020-03-02T11:45:22.937757", "runs": ["99ad348b-8dfa-4b2f-b038-745f6c748fa4"], "carried": [["model.shop.events", "99ad348b-8dfa-4b2f-b038-745f6c748fa4"]]}'),
	(2, '2020-03-02 11:45:23.97987', 'promote', 2, 'e022c3d5-d87c-4c64-9c7a-74be1020b939', NULL, NULL, '{"seen_until": "2020-03-02T11:45:23.979870", "runs": ["99ad348b-8dfa-4b2f-b038-745f6c748fa4", "e022c3d5-d87c-4c64-9c7a-74be1020b939"], "carried": [["model.shop.events", "e022c3d5-d87c-4c64-9c7a-74be1020b939"]]}'),
	(3, '2020-03-02 11:45:24.167407', 'rollback', 3, NULL, 'on-call', 'it''s too early', NULL),
	(4, '2020-03-02 11:45:25.256375', 'promote', 4, '16d78d2d-b341-4567-b2a7-03b8624f62a9', NULL, NULL, '{"seen_until": "2020-03-02T11:45:25.256375", "runs": ["16d78d2d-b341-4567-b2a7-03b8624f62a9", "e022c3d5-d87c-4c64-9c7a-74be1020b939"], "carried": [["model.shop.events", "16d78d2d-b341-4567-b2a7-03b8624f62a9"]]}');
INSERT INTO format_one_seamgate.declarations VALUES
	(1, '2020-03-02 11:45:22.937757', 'check', 'model.shop.events', 'events', 'one_event', 'c17e7aa23d4364e5', '[{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}]', NULL),
	(1, '2020-03-02 11:45:22.937757', 'check', 'model.shop.fct', 'fct', 'one_customer', '6098126f8471aa21', '[{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}]', NULL);
INSERT INTO format_one_seamgate.holds VALUES
	(4, '2020-03-02 11:45:25.256375', 'model.shop.events', 'events', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'success', true, 'check_failed', 'one_event failed, with 1 failure', 'one_event', 'test.shop.one_event.39d6dbfba3', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 1, NULL, NULL, 'format_one_seamgate_quarantine.e4_events_e86d564a', false, NULL),
	(4, '2020-03-02 11:45:25.256375', 'model.shop.fct', 'fct', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'success', true, 'check_failed', 'one_customer failed, with 6 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 6, NULL, NULL, 'format_one_seamgate_quarantine.e4_fct_29434d28', false, NULL);
INSERT INTO format_one_seamgate.intents VALUES
	(1, '2020-03-02 11:45:22.937757', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Releasing", "database": "warehouse", "schema": "format_one_seamgate_releases"}, {"step": "Copy", "doing": "Copying events", "source": ["warehouse", "format_one", "events"], "table": ["warehouse", "format_one_seamgate_releases", "r1_events_dcce5df4"]}, {"step": "CreateSchema", "doing": "Creating format_one_published", "database": "warehouse", "schema": "format_one_published"}]}'),
	(2, '2020-03-02 11:45:23.97987', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Releasing", "database": "warehouse", "schema": "format_one_seamgate_releases"}, {"step": "Copy", "doing": "Copying events", "source": ["warehouse", "format_one", "events"], "table": ["warehouse", "format_one_seamgate_releases", "r2_events_5823e557"]}]}'),
	(4, '2020-03-02 11:45:25.256375', 'stage', 1, 1, '{"steps": [{"step": "CreateSchema", "doing": "Quarantining", "database": "warehouse", "schema": "format_one_seamgate_quarantine"}, {"step": "Store", "doing": "Quarantining the candidate of events", "table": ["warehouse", "format_one_seamgate_quarantine", "c4_events_71261e03"], "query": "select * from \"warehouse\".\"format_one\".\"events\" as held limit 100000"}, {"step": "Store", "doing": "Quarantining the evidence of events", "table": ["warehouse", "format_one_seamgate_quarantine", "e4_events_e86d564a"], "query": "select * from (\nselect\n    id as unique_field,\n    count(*) as n_records\n\nfrom (select * from \"warehouse\".\"format_one\".\"events\" where night = (select max(night) from format_one_raw.orders)) dbt_subquery\nwhere id is not null\ngroup by id\nhaving count(*) > 1\n) as held limit 100000"}, {"step": "Store", "doing": "Quarantining the candidate of fct", "table": ["warehouse", "format_one_seamgate_quarantine", "c4_fct_c3026db3"], "query": "select * from \"warehouse\".\"format_one\".\"fct\" as held limit 100000"}, {"step": "Store", "doing": "Quarantining the evidence of fct", "table": ["warehouse", "format_one_seamgate_quarantine", "e4_fct_29434d28"], "query": "select * from \"warehouse\".\"format_one_dbt_test__audit\".\"one_customer\" as held limit 100000"}, {"step": "CreateSchema", "doing": "Releasing", "database": "warehouse", "schema": "format_one_seamgate_releases"}]}');
INSERT INTO format_one_seamgate.ledger_format VALUES
	(1);
INSERT INTO format_one_seamgate.measurements VALUES
	(1, '2020-03-02 11:45:22.937757', '2020-03-02 11:45:22.721685', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 1, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 1, "actual_rows": 1, "duplicate_left_keys": 0}', '[]'),
	(2, '2020-03-02 11:45:23.97987', '2020-03-02 11:45:23.761467', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 2, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 2, "actual_rows": 2, "duplicate_left_keys": 0}', '[]'),
	(4, '2020-03-02 11:45:25.256375', '2020-03-02 11:45:24.901675', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_event.39d6dbfba3', 'one_event', 'unique', 'model.shop.events', 'events', 'fail', 1, '{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}', '{}', '[{"unique_field": 3, "n_records": 2}]'),
	(4, '2020-03-02 11:45:25.256375', '2020-03-02 11:45:24.994884', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'fail', 6, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 6, "offending_keys": 1, "left_rows": 4, "right_rows": 2, "unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 8, "actual_rows": 8, "duplicate_left_keys": 0}', '[{"problem": "duplicate_right_key", "key_1": "a", "left_count": 4, "right_count": 2}]');
INSERT INTO format_one_seamgate.node_results VALUES
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.events', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.fct', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.over_dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.dim', 'success', '2020-03-02 11:45:22.49957', '2020-03-02 11:45:22.541835', NULL, NULL, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.events', 'success', '2020-03-02 11:45:22.546171', '2020-03-02 11:45:22.565725', NULL, NULL, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.fct', 'success', '2020-03-02 11:45:22.568599', '2020-03-02 11:45:22.621336', NULL, NULL, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'model.shop.over_dim', 'success', '2020-03-02 11:45:22.624028', '2020-03-02 11:45:22.649496', NULL, NULL, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_event.39d6dbfba3', 'pass', '2020-03-02 11:45:22.651967', '2020-03-02 11:45:22.668928', 0, NULL, '6272eb99034f1b9e', NULL),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'pass', '2020-03-02 11:45:22.671872', '2020-03-02 11:45:22.720403', 0, NULL, '7ed60b3415ba3094', NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.events', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.fct', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.over_dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.dim', 'success', '2020-03-02 11:45:23.485351', '2020-03-02 11:45:23.532589', NULL, NULL, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.events', 'success', '2020-03-02 11:45:23.53787', '2020-03-02 11:45:23.600083', NULL, NULL, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.fct', 'success', '2020-03-02 11:45:23.603357', '2020-03-02 11:45:23.638568', NULL, NULL, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'model.shop.over_dim', 'success', '2020-03-02 11:45:23.64164', '2020-03-02 11:45:23.667706', NULL, NULL, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_event.39d6dbfba3', 'pass', '2020-03-02 11:45:23.670763', '2020-03-02 11:45:23.689573', 0, NULL, '6272eb99034f1b9e', NULL),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'pass', '2020-03-02 11:45:23.693096', '2020-03-02 11:45:23.759896', 0, NULL, '7ed60b3415ba3094', NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.events', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.fct', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.over_dim', 'began', NULL, NULL, NULL, NULL, NULL, NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.dim', 'success', '2020-03-02 11:45:24.672979', '2020-03-02 11:45:24.72273', NULL, NULL, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.events', 'success', '2020-03-02 11:45:24.728164', '2020-03-02 11:45:24.790258', NULL, NULL, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.fct', 'success', '2020-03-02 11:45:24.793705', '2020-03-02 11:45:24.835494', NULL, NULL, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'model.shop.over_dim', 'success', '2020-03-02 11:45:24.839749', '2020-03-02 11:45:24.872625', NULL, NULL, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_event.39d6dbfba3', 'fail', '2020-03-02 11:45:24.876461', '2020-03-02 11:45:24.899894', 1, 'Got 1 result, configured to fail if != 0', '6272eb99034f1b9e', NULL),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'fail', '2020-03-02 11:45:24.904926', '2020-03-02 11:45:24.993103', 6, 'Got 6 results, configured to fail if != 0', '7ed60b3415ba3094', NULL);
INSERT INTO format_one_seamgate.objects VALUES
	(1, '2020-03-02 11:45:22.937757', 'created', 'release', 'format_one_seamgate_releases', 'r1_dim_07a54cbb', 'model.shop.dim', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'view', 'format_one_published', 'dim', 'model.shop.dim', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'release', 'format_one_seamgate_releases', 'r1_events_dcce5df4', 'model.shop.events', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'view', 'format_one_published', 'events', 'model.shop.events', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'release', 'format_one_seamgate_releases', 'r1_fct_d10874c1', 'model.shop.fct', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'view', 'format_one_published', 'fct', 'model.shop.fct', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'view', 'format_one_published', 'seamgate_status', NULL, NULL, NULL, NULL, NULL),
	(1, '2020-03-02 11:45:22.937757', 'created', 'view', 'format_one_published', 'seamgate_measurements', NULL, NULL, NULL, NULL, NULL),
	(2, '2020-03-02 11:45:23.97987', 'created', 'release', 'format_one_seamgate_releases', 'r2_dim_99734d3a', 'model.shop.dim', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', NULL, NULL, NULL),
	(2, '2020-03-02 11:45:23.97987', 'created', 'release', 'format_one_seamgate_releases', 'r2_events_5823e557', 'model.shop.events', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', NULL, NULL, NULL),
	(2, '2020-03-02 11:45:23.97987', 'created', 'release', 'format_one_seamgate_releases', 'r2_fct_cf1fffeb', 'model.shop.fct', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', NULL, NULL, NULL),
	(4, '2020-03-02 11:45:25.256375', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_events_71261e03', 'model.shop.events', '16d78d2d-b341-4567-b2a7-03b8624f62a9', NULL, 4, false),
	(4, '2020-03-02 11:45:25.256375', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_events_e86d564a', 'model.shop.events', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_event.39d6dbfba3', 1, false),
	(4, '2020-03-02 11:45:25.256375', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_fct_c3026db3', 'model.shop.fct', '16d78d2d-b341-4567-b2a7-03b8624f62a9', NULL, 8, false),
	(4, '2020-03-02 11:45:25.256375', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_fct_29434d28', 'model.shop.fct', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 1, false),
	(4, '2020-03-02 11:45:25.256375', 'created', 'release', 'format_one_seamgate_releases', 'r4_dim_1e76759b', 'model.shop.dim', '16d78d2d-b341-4567-b2a7-03b8624f62a9', NULL, NULL, NULL);
INSERT INTO format_one_seamgate.release_checks VALUES
	(1, '2020-03-02 11:45:22.937757', 'r1_fct_d10874c1', 'test.shop.one_customer.801b82bf00', '99ad348b-8dfa-4b2f-b038-745f6c748fa4'),
	(2, '2020-03-02 11:45:23.97987', 'r2_fct_cf1fffeb', 'test.shop.one_customer.801b82bf00', 'e022c3d5-d87c-4c64-9c7a-74be1020b939');
INSERT INTO format_one_seamgate.releases VALUES
	(1, '2020-03-02 11:45:22.937757', 1, 'publish', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_07a54cbb', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', '2020-03-02 11:45:22.543117', true, '{}'),
	(1, '2020-03-02 11:45:22.937757', 1, 'publish', 1, 'model.shop.events', 'events', 'format_one_published', 'events', 'r1_events_dcce5df4', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', '2020-03-02 11:45:22.567007', true, '{}'),
	(1, '2020-03-02 11:45:22.937757', 1, 'publish', 1, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r1_fct_d10874c1', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', '2020-03-02 11:45:22.622618', true, '{}'),
	(2, '2020-03-02 11:45:23.97987', 2, 'publish', 2, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r2_dim_99734d3a', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', '2020-03-02 11:45:23.53416', true, '{}'),
	(2, '2020-03-02 11:45:23.97987', 2, 'publish', 2, 'model.shop.events', 'events', 'format_one_published', 'events', 'r2_events_5823e557', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', '2020-03-02 11:45:23.601654', true, '{}'),
	(2, '2020-03-02 11:45:23.97987', 2, 'publish', 2, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r2_fct_cf1fffeb', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', '2020-03-02 11:45:23.640139', true, '{}'),
	(3, '2020-03-02 11:45:24.167407', 3, 'rollback', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_07a54cbb', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', '2020-03-02 11:45:22.543117', true, '{}'),
	(4, '2020-03-02 11:45:25.256375', 4, 'publish', 4, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r4_dim_1e76759b', '16d78d2d-b341-4567-b2a7-03b8624f62a9', '2020-03-02 11:45:24.724511', true, '{}');
INSERT INTO format_one_seamgate.runs VALUES
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'began', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:22.48605', '2020-03-02 11:45:22.487332', '1015:1015:'),
	('99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'ended', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:22.737121', '2020-03-02 11:45:22.738916', '1022:1022:'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'began', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:23.469538', '2020-03-02 11:45:23.471109', '1030:1030:'),
	('e022c3d5-d87c-4c64-9c7a-74be1020b939', 'ended', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:23.776801', '2020-03-02 11:45:23.778302', '1040:1040:'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'began', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:24.658042', '2020-03-02 11:45:24.659823', '1049:1049:'),
	('16d78d2d-b341-4567-b2a7-03b8624f62a9', 'ended', 'build', 'prod', '1.11.16', NULL, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 11:45:25.016566', '2020-03-02 11:45:25.019291', '1059:1059:');
INSERT INTO format_one_seamgate.totals VALUES
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'failures', 0, '0'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0, '0'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'left_rows', 1, '1'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'right_rows', 1, '1'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0, '0'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1, '1'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 1, '1'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'actual_rows', 1, '1'),
	(1, '2020-03-02 11:45:22.937757', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0, '0'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'failures', 0, '0'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0, '0'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'left_rows', 2, '2'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'right_rows', 1, '1'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0, '0'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1, '1'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 2, '2'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'actual_rows', 2, '2'),
	(2, '2020-03-02 11:45:23.97987', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0, '0'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'failures', 6, '6'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'offending_keys', 1, '1'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'left_rows', 4, '4'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'right_rows', 2, '2'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0, '0'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 2, '2'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 8, '8'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'actual_rows', 8, '8'),
	(4, '2020-03-02 11:45:25.256375', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0, '0');
INSERT INTO format_one_seamgate.verdicts VALUES
	(1, '2020-03-02 11:45:22.937757', 'model.shop.dim', 'dim', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(1, '2020-03-02 11:45:22.937757', 'model.shop.events', 'events', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(1, '2020-03-02 11:45:22.937757', 'model.shop.fct', 'fct', '99ad348b-8dfa-4b2f-b038-745f6c748fa4', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(2, '2020-03-02 11:45:23.97987', 'model.shop.dim', 'dim', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(2, '2020-03-02 11:45:23.97987', 'model.shop.events', 'events', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(2, '2020-03-02 11:45:23.97987', 'model.shop.fct', 'fct', 'e022c3d5-d87c-4c64-9c7a-74be1020b939', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(4, '2020-03-02 11:45:25.256375', 'model.shop.dim', 'dim', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'published', 'format_one_published', NULL, NULL, NULL, NULL, '{}', '[]'),
	(4, '2020-03-02 11:45:25.256375', 'model.shop.events', 'events', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'held', 'format_one_published', NULL, NULL, NULL, NULL, '{"one_event": 1}', '[]'),
	(4, '2020-03-02 11:45:25.256375', 'model.shop.fct', 'fct', '16d78d2d-b341-4567-b2a7-03b8624f62a9', 'held', 'format_one_published', NULL, NULL, NULL, NULL, '{"one_customer": 1}', '[]');
INSERT INTO format_one_seamgate_quarantine.c4_events_71261e03 VALUES
	(1, 1, 'a'),
	(2, 2, 'a'),
	(3, 3, 'a'),
	(3, 3, 'a');
INSERT INTO format_one_seamgate_quarantine.c4_fct_c3026db3 VALUES
	(1),
	(1),
	(2),
	(2),
	(3),
	(3),
	(3),
	(3);
INSERT INTO format_one_seamgate_quarantine.e4_events_e86d564a VALUES
	(3, 2);
INSERT INTO format_one_seamgate_quarantine.e4_fct_29434d28 VALUES
	(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
INSERT INTO format_one_seamgate_releases.r1_dim_07a54cbb VALUES
	(1);
INSERT INTO format_one_seamgate_releases.r1_events_dcce5df4 VALUES
	(1, 1, 'a');
INSERT INTO format_one_seamgate_releases.r1_fct_d10874c1 VALUES
	(1);
INSERT INTO format_one_seamgate_releases.r2_dim_99734d3a VALUES
	(2);
INSERT INTO format_one_seamgate_releases.r2_events_5823e557 VALUES
	(1, 1, 'a'),
	(2, 2, 'a');
INSERT INTO format_one_seamgate_releases.r2_fct_cf1fffeb VALUES
	(1),
	(2);
INSERT INTO format_one_seamgate_releases.r4_dim_1e76759b VALUES
	(3);
CREATE INDEX node_results_by_run ON format_one_seamgate.node_results USING btree (invocation_id);
