-- What seamgate left in format 1. harness/format_1.py tells its story. Never edit it.
create schema format_one;
create schema format_one_dbt_test__audit;
create schema format_one_published;
create schema format_one_seamgate;
create schema format_one_seamgate_quarantine;
create schema format_one_seamgate_releases;
CREATE TABLE format_one.dim(id INTEGER);
insert into format_one.dim values
(3);
CREATE TABLE format_one.events(id INTEGER, night INTEGER, customer VARCHAR);
insert into format_one.events values
(1, 1, 'a'),
(2, 2, 'a'),
(3, 3, 'a'),
(3, 3, 'a');
CREATE TABLE format_one.fct(id INTEGER);
insert into format_one.fct values
(1),
(2),
(3),
(3),
(1),
(2),
(3),
(3);
CREATE TABLE format_one_dbt_test__audit.one_customer(failures BIGINT, offending_keys BIGINT, left_rows BIGINT, right_rows BIGINT, unmatched_left_rows BIGINT, observed_max_matches BIGINT, predicted_rows BIGINT, actual_rows BIGINT, duplicate_left_keys BIGINT, problem VARCHAR, key_1 VARCHAR, left_count BIGINT, right_count BIGINT);
insert into format_one_dbt_test__audit.one_customer values
(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
CREATE TABLE format_one_seamgate.changes(change_id BIGINT, recorded_at TIMESTAMP, kind VARCHAR, "release" BIGINT, invocation_id VARCHAR, author VARCHAR, reason VARCHAR, horizon VARCHAR);
insert into format_one_seamgate.changes values
(1, timestamp '2020-03-02 11:45:06.066122', 'promote', 1, '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, '{"seen_until": "2020-03-02T11:45:06.066122", "runs": ["73d2f6c0-3da5-4fb1-a2ae-371495674561"], "carried": [["model.shop.events", "73d2f6c0-3da5-4fb1-a2ae-371495674561"]]}'),
(2, timestamp '2020-03-02 11:45:08.036408', 'promote', 2, '7def96ec-1968-433e-9668-d2258e400d9b', null, null, '{"seen_until": "2020-03-02T11:45:08.036408", "runs": ["73d2f6c0-3da5-4fb1-a2ae-371495674561", "7def96ec-1968-433e-9668-d2258e400d9b"], "carried": [["model.shop.events", "7def96ec-1968-433e-9668-d2258e400d9b"]]}'),
(3, timestamp '2020-03-02 11:45:08.529223', 'rollback', 3, null, 'on-call', 'it''s too early', null),
(4, timestamp '2020-03-02 11:45:10.408201', 'promote', 4, 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', null, null, '{"seen_until": "2020-03-02T11:45:10.408201", "runs": ["7def96ec-1968-433e-9668-d2258e400d9b", "e6cf0874-5cb6-42ec-995d-f13c325d23bf"], "carried": [["model.shop.events", "e6cf0874-5cb6-42ec-995d-f13c325d23bf"]]}');
CREATE TABLE format_one_seamgate.declarations(change_id BIGINT, recorded_at TIMESTAMP, kind VARCHAR, unique_id VARCHAR, model VARCHAR, subject VARCHAR, fingerprint VARCHAR, declaration VARCHAR, summary VARCHAR);
insert into format_one_seamgate.declarations values
(1, timestamp '2020-03-02 11:45:06.066122', 'check', 'model.shop.fct', 'fct', 'one_customer', '6098126f8471aa21', '[{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}]', null),
(1, timestamp '2020-03-02 11:45:06.066122', 'check', 'model.shop.events', 'events', 'one_event', 'a3600ede36888724', '[{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}]', null);
CREATE TABLE format_one_seamgate.holds(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, build_status VARCHAR, is_latest BOOLEAN, reason VARCHAR, message VARCHAR, subject VARCHAR, check_id VARCHAR, result_invocation_id VARCHAR, failures BIGINT, upstream_id VARCHAR, upstream_invocation_id VARCHAR, evidence VARCHAR, is_final BOOLEAN, override_id BIGINT);
insert into format_one_seamgate.holds values
(4, timestamp '2020-03-02 11:45:10.408201', 'model.shop.events', 'events', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'success', true, 'check_failed', 'one_event failed, with 1 failure', 'one_event', 'test.shop.one_event.39d6dbfba3', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 1, null, null, 'format_one_seamgate_quarantine.e4_events_ef570305', false, null),
(4, timestamp '2020-03-02 11:45:10.408201', 'model.shop.fct', 'fct', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'success', true, 'check_failed', 'one_customer failed, with 6 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 6, null, null, 'format_one_seamgate_quarantine.e4_fct_7c3f36c3', false, null);
CREATE TABLE format_one_seamgate.intents(change_id BIGINT, recorded_at TIMESTAMP, phase VARCHAR, part BIGINT, parts BIGINT, plan VARCHAR);
CREATE TABLE format_one_seamgate.ledger_format("version" BIGINT);
insert into format_one_seamgate.ledger_format values
(1);
CREATE TABLE format_one_seamgate.measurements(change_id BIGINT, recorded_at TIMESTAMP, measured_at TIMESTAMP, invocation_id VARCHAR, check_id VARCHAR, check_identity VARCHAR, check_type VARCHAR, unique_id VARCHAR, model VARCHAR, status VARCHAR, failures BIGINT, declaration VARCHAR, totals VARCHAR, evidence VARCHAR);
insert into format_one_seamgate.measurements values
(1, timestamp '2020-03-02 11:45:06.066122', timestamp '2020-03-02 11:45:05.634476', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 1, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 1, "actual_rows": 1, "duplicate_left_keys": 0}', '[]'),
(2, timestamp '2020-03-02 11:45:08.036408', timestamp '2020-03-02 11:45:07.611190', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 2, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 2, "actual_rows": 2, "duplicate_left_keys": 0}', '[]'),
(4, timestamp '2020-03-02 11:45:10.408201', timestamp '2020-03-02 11:45:09.881216', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_event.39d6dbfba3', 'one_event', 'unique', 'model.shop.events', 'events', 'fail', 1, '{"name": "one_event", "arguments": {"column_name": "id"}, "config": {"where": "night = (select max(night) from format_one_raw.orders)"}}', '{}', '[{"unique_field": 3, "n_records": 2}]'),
(4, timestamp '2020-03-02 11:45:10.408201', timestamp '2020-03-02 11:45:09.989025', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'fail', 6, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 6, "offending_keys": 1, "left_rows": 4, "right_rows": 2, "unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 8, "actual_rows": 8, "duplicate_left_keys": 0}', '[{"problem": "duplicate_right_key", "key_1": "a", "left_count": 4, "right_count": 2}]');
CREATE TABLE format_one_seamgate.node_results(invocation_id VARCHAR, unique_id VARCHAR, status VARCHAR, started_at TIMESTAMP, completed_at TIMESTAMP, failures BIGINT, message VARCHAR, fingerprint VARCHAR, details VARCHAR);
insert into format_one_seamgate.node_results values
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.events', 'began', null, null, null, null, null, null),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.fct', 'began', null, null, null, null, null, null),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.dim', 'began', null, null, null, null, null, null),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.dim', 'success', timestamp '2020-03-02 11:45:05.208432', timestamp '2020-03-02 11:45:05.286612', null, null, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.events', 'success', timestamp '2020-03-02 11:45:05.293689', timestamp '2020-03-02 11:45:05.328211', null, null, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.fct', 'success', timestamp '2020-03-02 11:45:05.332185', timestamp '2020-03-02 11:45:05.383097', null, null, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:45:05.387089', timestamp '2020-03-02 11:45:05.469790', null, null, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_event.39d6dbfba3', 'pass', timestamp '2020-03-02 11:45:05.474620', timestamp '2020-03-02 11:45:05.509186', 0, null, '6272eb99034f1b9e', null),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'pass', timestamp '2020-03-02 11:45:05.513335', timestamp '2020-03-02 11:45:05.641410', 0, null, '7ed60b3415ba3094', null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.events', 'began', null, null, null, null, null, null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.fct', 'began', null, null, null, null, null, null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.dim', 'began', null, null, null, null, null, null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.dim', 'success', timestamp '2020-03-02 11:45:07.137348', timestamp '2020-03-02 11:45:07.217198', null, null, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.events', 'success', timestamp '2020-03-02 11:45:07.224881', timestamp '2020-03-02 11:45:07.284398', null, null, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.fct', 'success', timestamp '2020-03-02 11:45:07.289269', timestamp '2020-03-02 11:45:07.370483', null, null, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:45:07.375690', timestamp '2020-03-02 11:45:07.431050', null, null, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_event.39d6dbfba3', 'pass', timestamp '2020-03-02 11:45:07.435247', timestamp '2020-03-02 11:45:07.496683', 0, null, '6272eb99034f1b9e', null),
('7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'pass', timestamp '2020-03-02 11:45:07.501748', timestamp '2020-03-02 11:45:07.618672', 0, null, '7ed60b3415ba3094', null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.events', 'began', null, null, null, null, null, null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.fct', 'began', null, null, null, null, null, null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.dim', 'began', null, null, null, null, null, null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.over_dim', 'began', null, null, null, null, null, null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.dim', 'success', timestamp '2020-03-02 11:45:09.518563', timestamp '2020-03-02 11:45:09.606453', null, null, 'e36c50b95be0bd53', '{"relation": ["warehouse", "format_one", "dim"], "materialized": "table", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.events', 'success', timestamp '2020-03-02 11:45:09.613801', timestamp '2020-03-02 11:45:09.681718', null, null, '9f94561d02297a1e', '{"relation": ["warehouse", "format_one", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.fct', 'success', timestamp '2020-03-02 11:45:09.687530', timestamp '2020-03-02 11:45:09.768951', null, null, '7e25367962f84d94', '{"relation": ["warehouse", "format_one", "fct"], "materialized": "table", "parents": ["source.shop.raw.orders", "source.shop.raw.customers"], "full_refresh": false}'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'model.shop.over_dim', 'success', timestamp '2020-03-02 11:45:09.774303', timestamp '2020-03-02 11:45:09.833718', null, null, '4c5c040327447f2b', '{"relation": ["warehouse", "format_one", "over_dim"], "materialized": "view", "parents": ["model.shop.dim"], "full_refresh": false}'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_event.39d6dbfba3', 'fail', timestamp '2020-03-02 11:45:09.837670', timestamp '2020-03-02 11:45:09.889492', 1, 'Got 1 result, configured to fail if != 0', '6272eb99034f1b9e', null),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'fail', timestamp '2020-03-02 11:45:09.893433', timestamp '2020-03-02 11:45:09.997301', 6, 'Got 6 results, configured to fail if != 0', '7ed60b3415ba3094', null);
CREATE TABLE format_one_seamgate.objects(change_id BIGINT, recorded_at TIMESTAMP, "event" VARCHAR, kind VARCHAR, object_schema VARCHAR, object_name VARCHAR, unique_id VARCHAR, invocation_id VARCHAR, check_id VARCHAR, row_count BIGINT, is_cut BOOLEAN);
insert into format_one_seamgate.objects values
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'release', 'format_one_seamgate_releases', 'r1_dim_2a704d56', 'model.shop.dim', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'view', 'format_one_published', 'dim', 'model.shop.dim', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'release', 'format_one_seamgate_releases', 'r1_events_f1f81b60', 'model.shop.events', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'view', 'format_one_published', 'events', 'model.shop.events', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'release', 'format_one_seamgate_releases', 'r1_fct_0a96278b', 'model.shop.fct', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'view', 'format_one_published', 'fct', 'model.shop.fct', '73d2f6c0-3da5-4fb1-a2ae-371495674561', null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'view', 'format_one_published', 'seamgate_status', null, null, null, null, null),
(1, timestamp '2020-03-02 11:45:06.066122', 'created', 'view', 'format_one_published', 'seamgate_measurements', null, null, null, null, null),
(2, timestamp '2020-03-02 11:45:08.036408', 'created', 'release', 'format_one_seamgate_releases', 'r2_dim_05000171', 'model.shop.dim', '7def96ec-1968-433e-9668-d2258e400d9b', null, null, null),
(2, timestamp '2020-03-02 11:45:08.036408', 'created', 'release', 'format_one_seamgate_releases', 'r2_events_a95f601f', 'model.shop.events', '7def96ec-1968-433e-9668-d2258e400d9b', null, null, null),
(2, timestamp '2020-03-02 11:45:08.036408', 'created', 'release', 'format_one_seamgate_releases', 'r2_fct_7fe4232e', 'model.shop.fct', '7def96ec-1968-433e-9668-d2258e400d9b', null, null, null),
(4, timestamp '2020-03-02 11:45:10.408201', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_events_da096bdc', 'model.shop.events', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', null, 4, false),
(4, timestamp '2020-03-02 11:45:10.408201', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_events_ef570305', 'model.shop.events', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_event.39d6dbfba3', 1, false),
(4, timestamp '2020-03-02 11:45:10.408201', 'created', 'candidate', 'format_one_seamgate_quarantine', 'c4_fct_b87a1dc9', 'model.shop.fct', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', null, 8, false),
(4, timestamp '2020-03-02 11:45:10.408201', 'created', 'evidence', 'format_one_seamgate_quarantine', 'e4_fct_7c3f36c3', 'model.shop.fct', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 1, false),
(4, timestamp '2020-03-02 11:45:10.408201', 'created', 'release', 'format_one_seamgate_releases', 'r4_dim_6fcf34cb', 'model.shop.dim', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', null, null, null);
CREATE TABLE format_one_seamgate.overrides(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, author VARCHAR, reason VARCHAR, expires_at TIMESTAMP, accepted VARCHAR);
CREATE TABLE format_one_seamgate.release_checks(change_id BIGINT, recorded_at TIMESTAMP, table_name VARCHAR, check_id VARCHAR, invocation_id VARCHAR);
insert into format_one_seamgate.release_checks values
(1, timestamp '2020-03-02 11:45:06.066122', 'r1_fct_0a96278b', 'test.shop.one_customer.801b82bf00', '73d2f6c0-3da5-4fb1-a2ae-371495674561'),
(2, timestamp '2020-03-02 11:45:08.036408', 'r2_fct_7fe4232e', 'test.shop.one_customer.801b82bf00', '7def96ec-1968-433e-9668-d2258e400d9b');
CREATE TABLE format_one_seamgate.releases(change_id BIGINT, recorded_at TIMESTAMP, "release" BIGINT, kind VARCHAR, origin BIGINT, unique_id VARCHAR, model VARCHAR, view_schema VARCHAR, view_name VARCHAR, table_name VARCHAR, invocation_id VARCHAR, built_at TIMESTAMP, has_rows BOOLEAN, grants VARCHAR);
insert into format_one_seamgate.releases values
(1, timestamp '2020-03-02 11:45:06.066122', 1, 'publish', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_2a704d56', '73d2f6c0-3da5-4fb1-a2ae-371495674561', timestamp '2020-03-02 11:45:05.279678', true, '{}'),
(1, timestamp '2020-03-02 11:45:06.066122', 1, 'publish', 1, 'model.shop.events', 'events', 'format_one_published', 'events', 'r1_events_f1f81b60', '73d2f6c0-3da5-4fb1-a2ae-371495674561', timestamp '2020-03-02 11:45:05.321277', true, '{}'),
(1, timestamp '2020-03-02 11:45:06.066122', 1, 'publish', 1, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r1_fct_0a96278b', '73d2f6c0-3da5-4fb1-a2ae-371495674561', timestamp '2020-03-02 11:45:05.376163', true, '{}'),
(2, timestamp '2020-03-02 11:45:08.036408', 2, 'publish', 2, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r2_dim_05000171', '7def96ec-1968-433e-9668-d2258e400d9b', timestamp '2020-03-02 11:45:07.209716', true, '{}'),
(2, timestamp '2020-03-02 11:45:08.036408', 2, 'publish', 2, 'model.shop.events', 'events', 'format_one_published', 'events', 'r2_events_a95f601f', '7def96ec-1968-433e-9668-d2258e400d9b', timestamp '2020-03-02 11:45:07.276916', true, '{}'),
(2, timestamp '2020-03-02 11:45:08.036408', 2, 'publish', 2, 'model.shop.fct', 'fct', 'format_one_published', 'fct', 'r2_fct_7fe4232e', '7def96ec-1968-433e-9668-d2258e400d9b', timestamp '2020-03-02 11:45:07.363001', true, '{}'),
(3, timestamp '2020-03-02 11:45:08.529223', 3, 'rollback', 1, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r1_dim_2a704d56', '73d2f6c0-3da5-4fb1-a2ae-371495674561', timestamp '2020-03-02 11:45:05.279678', true, '{}'),
(4, timestamp '2020-03-02 11:45:10.408201', 4, 'publish', 4, 'model.shop.dim', 'dim', 'format_one_published', 'dim', 'r4_dim_6fcf34cb', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', timestamp '2020-03-02 11:45:09.598177', true, '{}');
CREATE TABLE format_one_seamgate.runs(invocation_id VARCHAR, "event" VARCHAR, command VARCHAR, target_name VARCHAR, dbt_version VARCHAR, partial_kind VARCHAR, settings VARCHAR, machine_at TIMESTAMP, recorded_at TIMESTAMP);
insert into format_one_seamgate.runs values
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:05.174912', timestamp '2020-03-02 11:45:05.167978'),
('73d2f6c0-3da5-4fb1-a2ae-371495674561', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:05.673694', timestamp '2020-03-02 11:45:05.665352'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:07.104719', timestamp '2020-03-02 11:45:07.097237'),
('7def96ec-1968-433e-9668-d2258e400d9b', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:07.658389', timestamp '2020-03-02 11:45:07.643595'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:09.483554', timestamp '2020-03-02 11:45:09.475278'),
('e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', timestamp '2020-03-02 11:45:10.025413', timestamp '2020-03-02 11:45:10.014679');
CREATE TABLE format_one_seamgate.totals(change_id BIGINT, recorded_at TIMESTAMP, invocation_id VARCHAR, check_id VARCHAR, measure VARCHAR, amount DOUBLE, amount_text VARCHAR);
insert into format_one_seamgate.totals values
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'failures', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'left_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'actual_rows', 1.000000e+00, '1'),
(1, timestamp '2020-03-02 11:45:06.066122', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'failures', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'left_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.000000e+00, '1'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.000000e+00, '1'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'actual_rows', 2.000000e+00, '2'),
(2, timestamp '2020-03-02 11:45:08.036408', '7def96ec-1968-433e-9668-d2258e400d9b', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'failures', 6.000000e+00, '6'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'offending_keys', 1.000000e+00, '1'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'left_rows', 4.000000e+00, '4'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'right_rows', 2.000000e+00, '2'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.000000e+00, '0'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 2.000000e+00, '2'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 8.000000e+00, '8'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'actual_rows', 8.000000e+00, '8'),
(4, timestamp '2020-03-02 11:45:10.408201', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.000000e+00, '0');
CREATE TABLE format_one_seamgate.verdicts(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, outcome VARCHAR, view_schema VARCHAR, group_name VARCHAR, "owner" VARCHAR, grain VARCHAR, max_age_seconds BIGINT, open_checks VARCHAR, warnings VARCHAR);
insert into format_one_seamgate.verdicts values
(1, timestamp '2020-03-02 11:45:06.066122', 'model.shop.dim', 'dim', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(1, timestamp '2020-03-02 11:45:06.066122', 'model.shop.events', 'events', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(1, timestamp '2020-03-02 11:45:06.066122', 'model.shop.fct', 'fct', '73d2f6c0-3da5-4fb1-a2ae-371495674561', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(2, timestamp '2020-03-02 11:45:08.036408', 'model.shop.dim', 'dim', '7def96ec-1968-433e-9668-d2258e400d9b', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(2, timestamp '2020-03-02 11:45:08.036408', 'model.shop.events', 'events', '7def96ec-1968-433e-9668-d2258e400d9b', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(2, timestamp '2020-03-02 11:45:08.036408', 'model.shop.fct', 'fct', '7def96ec-1968-433e-9668-d2258e400d9b', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(4, timestamp '2020-03-02 11:45:10.408201', 'model.shop.dim', 'dim', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'published', 'format_one_published', null, null, null, null, '{}', '[]'),
(4, timestamp '2020-03-02 11:45:10.408201', 'model.shop.events', 'events', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'held', 'format_one_published', null, null, null, null, '{"one_event": 1}', '[]'),
(4, timestamp '2020-03-02 11:45:10.408201', 'model.shop.fct', 'fct', 'e6cf0874-5cb6-42ec-995d-f13c325d23bf', 'held', 'format_one_published', null, null, null, null, '{"one_customer": 1}', '[]');
CREATE TABLE format_one_seamgate_quarantine.c4_events_da096bdc(id INTEGER, night INTEGER, customer VARCHAR);
insert into format_one_seamgate_quarantine.c4_events_da096bdc values
(1, 1, 'a'),
(2, 2, 'a'),
(3, 3, 'a'),
(3, 3, 'a');
CREATE TABLE format_one_seamgate_quarantine.c4_fct_b87a1dc9(id INTEGER);
insert into format_one_seamgate_quarantine.c4_fct_b87a1dc9 values
(1),
(2),
(3),
(3),
(1),
(2),
(3),
(3);
CREATE TABLE format_one_seamgate_quarantine.e4_events_ef570305(unique_field INTEGER, n_records BIGINT);
insert into format_one_seamgate_quarantine.e4_events_ef570305 values
(3, 2);
CREATE TABLE format_one_seamgate_quarantine.e4_fct_7c3f36c3(failures BIGINT, offending_keys BIGINT, left_rows BIGINT, right_rows BIGINT, unmatched_left_rows BIGINT, observed_max_matches BIGINT, predicted_rows BIGINT, actual_rows BIGINT, duplicate_left_keys BIGINT, problem VARCHAR, key_1 VARCHAR, left_count BIGINT, right_count BIGINT);
insert into format_one_seamgate_quarantine.e4_fct_7c3f36c3 values
(6, 1, 4, 2, 0, 2, 8, 8, 0, 'duplicate_right_key', 'a', 4, 2);
CREATE TABLE format_one_seamgate_releases.r1_dim_2a704d56(id INTEGER);
insert into format_one_seamgate_releases.r1_dim_2a704d56 values
(1);
CREATE TABLE format_one_seamgate_releases.r1_events_f1f81b60(id INTEGER, night INTEGER, customer VARCHAR);
insert into format_one_seamgate_releases.r1_events_f1f81b60 values
(1, 1, 'a');
CREATE TABLE format_one_seamgate_releases.r1_fct_0a96278b(id INTEGER);
insert into format_one_seamgate_releases.r1_fct_0a96278b values
(1);
CREATE TABLE format_one_seamgate_releases.r2_dim_05000171(id INTEGER);
insert into format_one_seamgate_releases.r2_dim_05000171 values
(2);
CREATE TABLE format_one_seamgate_releases.r2_events_a95f601f(id INTEGER, night INTEGER, customer VARCHAR);
insert into format_one_seamgate_releases.r2_events_a95f601f values
(1, 1, 'a'),
(2, 2, 'a');
CREATE TABLE format_one_seamgate_releases.r2_fct_7fe4232e(id INTEGER);
insert into format_one_seamgate_releases.r2_fct_7fe4232e values
(1),
(2);
CREATE TABLE format_one_seamgate_releases.r4_dim_6fcf34cb(id INTEGER);
insert into format_one_seamgate_releases.r4_dim_6fcf34cb values
(3);
CREATE VIEW format_one.over_dim AS SELECT * FROM format_one.dim;
CREATE VIEW format_one_published.dim AS SELECT * FROM format_one_seamgate_releases.r4_dim_6fcf34cb;
CREATE VIEW format_one_published.events AS SELECT * FROM format_one_seamgate_releases.r2_events_a95f601f;
CREATE VIEW format_one_published.fct AS SELECT * FROM format_one_seamgate_releases.r2_fct_7fe4232e;
CREATE VIEW format_one_published.seamgate_measurements AS SELECT served.model, served."release", measured.model AS measured_model, measured.check_identity AS check_name, measured.check_type, measured.status, measured.measured_at, total.measure, total.amount, total.amount_text, measured.check_id FROM ((((SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY view_schema, view_name ORDER BY change_id DESC) AS view_place FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM format_one_seamgate.releases WHERE (kind != 'adopt')) AS ranked WHERE (place = 1)) AS of_models WHERE true) AS ranked WHERE (view_place = 1)) AS served INNER JOIN format_one_seamgate.release_checks AS behind ON ((behind.table_name = served.table_name))) INNER JOIN format_one_seamgate.measurements AS measured ON (((measured.check_id = behind.check_id) AND (measured.invocation_id = behind.invocation_id)))) INNER JOIN format_one_seamgate.totals AS total ON (((total.check_id = behind.check_id) AND (total.invocation_id = behind.invocation_id)))) WHERE (served.view_schema = 'format_one_published');
CREATE VIEW format_one_published.seamgate_status AS SELECT verdict.model, served.view_name, served."release", served.recorded_at AS published_at, served.built_at, CAST(date_part('epoch', (make_timestamp(epoch_us(current_timestamp)) - served.built_at)) AS BIGINT) AS age_seconds, verdict.max_age_seconds, COALESCE((CAST(date_part('epoch', (make_timestamp(epoch_us(current_timestamp)) - served.built_at)) AS BIGINT) > verdict.max_age_seconds), false) AS is_stale, (verdict.outcome = 'held') AS is_held, verdict."owner", verdict.grain, verdict.unique_id FROM ((SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM format_one_seamgate.verdicts WHERE true) AS ranked WHERE (place = 1)) AS verdict LEFT JOIN (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY view_schema, view_name ORDER BY change_id DESC) AS view_place FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM format_one_seamgate.releases WHERE (kind != 'adopt')) AS ranked WHERE (place = 1)) AS of_models WHERE true) AS ranked WHERE (view_place = 1)) AS served ON ((served.unique_id = verdict.unique_id))) WHERE ((verdict.view_schema = 'format_one_published') AND ((verdict.outcome != 'retired') OR (served.unique_id IS NOT NULL)));
