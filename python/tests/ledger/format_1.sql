-- What seamgate stored in format 1, on DuckDB. test_format_1.py tells its story. Never edit it.
create schema shop;
create schema shop_published;
create schema shop_seamgate;
create schema shop_seamgate_quarantine;
create schema shop_seamgate_releases;
CREATE TABLE shop.events(id INTEGER, customer VARCHAR);
insert into shop.events values
(1, 'a'),
(2, 'a');
CREATE TABLE shop.fct(id INTEGER);
insert into shop.fct values
(1),
(2),
(1),
(2);
CREATE TABLE shop_seamgate.changes(change_id BIGINT, recorded_at TIMESTAMP, kind VARCHAR, "release" BIGINT, invocation_id VARCHAR, author VARCHAR, reason VARCHAR, horizon VARCHAR);
insert into shop_seamgate.changes values
(1, '2020-03-02 09:17:10.149862', 'promote', 1, '83a1d835-62ab-4cf8-8704-da200e630e25', null, null, '{"seen_until": "2020-03-02T09:17:10.149862", "runs": ["83a1d835-62ab-4cf8-8704-da200e630e25"], "carried": [["model.shop.events", "83a1d835-62ab-4cf8-8704-da200e630e25"]]}'),
(2, '2020-03-02 09:17:15.244236', 'promote', 2, 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, null, '{"seen_until": "2020-03-02T09:17:15.244236", "runs": ["83a1d835-62ab-4cf8-8704-da200e630e25", "f56fb7f0-822a-4188-b0f6-5ded04f117af"], "carried": [["model.shop.events", "f56fb7f0-822a-4188-b0f6-5ded04f117af"]]}'),
(3, '2020-03-02 09:17:16.154863', 'override', null, null, 'on-call', 'it''s known', null),
(4, '2020-03-02 09:17:16.866811', 'promote', 3, 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, null, '{"seen_until": "2020-03-02T09:17:16.866811", "runs": ["f56fb7f0-822a-4188-b0f6-5ded04f117af"], "carried": []}'),
(5, '2020-03-02 09:17:22.287470', 'promote', 4, '0e3b63d1-63c2-47d2-aa50-3ceee0763256', null, null, '{"seen_until": "2020-03-02T09:17:22.287470", "runs": ["0e3b63d1-63c2-47d2-aa50-3ceee0763256", "f56fb7f0-822a-4188-b0f6-5ded04f117af"], "carried": [["model.shop.events", "0e3b63d1-63c2-47d2-aa50-3ceee0763256"]]}'),
(6, '2020-03-02 09:17:23.569030', 'rollback', 5, null, 'on-call', 'order 3 is a test', null),
(7, '2020-03-02 09:17:27.529862', 'promote', null, '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', null, null, '{"seen_until": "2020-03-02T09:17:27.529862", "runs": ["0d3e2e2e-5af0-474a-905a-3c52e7f4e477", "0e3b63d1-63c2-47d2-aa50-3ceee0763256"], "carried": []}'),
(8, '2020-03-02 09:17:28.328373', 'reset', null, null, 'on-call', null, null);
CREATE TABLE shop_seamgate.declarations(change_id BIGINT, recorded_at TIMESTAMP, kind VARCHAR, unique_id VARCHAR, model VARCHAR, subject VARCHAR, fingerprint VARCHAR, declaration VARCHAR, summary VARCHAR);
insert into shop_seamgate.declarations values
(1, '2020-03-02 09:17:10.149862', 'check', 'model.shop.fct', 'fct', 'one_customer', '6098126f8471aa21', '[{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}]', null);
CREATE TABLE shop_seamgate.holds(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, build_status VARCHAR, is_latest BOOLEAN, reason VARCHAR, message VARCHAR, subject VARCHAR, check_id VARCHAR, result_invocation_id VARCHAR, failures BIGINT, upstream_id VARCHAR, upstream_invocation_id VARCHAR, evidence VARCHAR, is_final BOOLEAN, override_id BIGINT);
insert into shop_seamgate.holds values
(2, '2020-03-02 09:17:15.244236', 'model.shop.fct', 'fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'success', true, 'check_failed', 'one_customer failed, with 4 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 4, null, null, 'shop_seamgate_quarantine.e2_fct_a8fbc782', false, null),
(4, '2020-03-02 09:17:16.866811', 'model.shop.fct', 'fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'success', true, 'check_failed', 'one_customer failed, with 4 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 4, null, null, 'shop_seamgate_quarantine.e2_fct_a8fbc782', false, 3),
(7, '2020-03-02 09:17:27.529862', 'model.shop.events', 'events', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'success', true, 'carries_held_rows', 'it still has the rows of a held build (2020-03-02 09:17 UTC): this build was rolled back', '', null, null, null, 'model.shop.events', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', null, false, null),
(7, '2020-03-02 09:17:27.529862', 'model.shop.fct', 'fct', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'success', true, 'check_failed', 'one_customer failed, with 4 failures', 'one_customer', 'test.shop.one_customer.801b82bf00', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 4, null, null, 'shop_seamgate_quarantine.e7_fct_e38c09fa', false, null),
(7, '2020-03-02 09:17:27.529862', 'model.shop.events', 'events', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'success', false, 'rolled_back', 'this build was rolled back', '', null, null, null, null, null, null, true, null);
CREATE TABLE shop_seamgate.intents(change_id BIGINT, recorded_at TIMESTAMP, phase VARCHAR, part BIGINT, parts BIGINT, plan VARCHAR);
CREATE TABLE shop_seamgate.ledger_format("version" BIGINT);
insert into shop_seamgate.ledger_format values
(1);
CREATE TABLE shop_seamgate.measurements(change_id BIGINT, recorded_at TIMESTAMP, measured_at TIMESTAMP, invocation_id VARCHAR, check_id VARCHAR, check_identity VARCHAR, check_type VARCHAR, unique_id VARCHAR, model VARCHAR, status VARCHAR, failures BIGINT, declaration VARCHAR, totals VARCHAR, evidence VARCHAR);
insert into shop_seamgate.measurements values
(1, '2020-03-02 09:17:10.149862', '2020-03-02 09:17:08.365740', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 2, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 2, "actual_rows": 2, "duplicate_left_keys": 0}', '[]'),
(2, '2020-03-02 09:17:15.244236', '2020-03-02 09:17:14.137226', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'fail', 4, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 4, "offending_keys": 1, "left_rows": 2, "right_rows": 2, "unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 4, "actual_rows": 4, "duplicate_left_keys": 0}', '[{"problem": "duplicate_right_key", "key_1": "a", "left_count": 2, "right_count": 2}]'),
(5, '2020-03-02 09:17:22.287470', '2020-03-02 09:17:20.647024', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'pass', 0, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 0, "offending_keys": 0, "left_rows": 3, "right_rows": 1, "unmatched_left_rows": 0, "observed_max_matches": 1, "predicted_rows": 3, "actual_rows": 3, "duplicate_left_keys": 0}', '[]'),
(7, '2020-03-02 09:17:27.529862', '2020-03-02 09:17:26.650810', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'one_customer', 'seamgate.cardinality', 'model.shop.fct', 'fct', 'fail', 4, '{"name": "one_customer", "arguments": {"left": "source(''raw'', ''orders'')", "right": "source(''raw'', ''customers'')", "keys": "customer", "relationship": "many_to_one"}, "config": {}}', '{"failures": 4, "offending_keys": 1, "left_rows": 2, "right_rows": 2, "unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 4, "actual_rows": 4, "duplicate_left_keys": 0}', '[{"problem": "duplicate_right_key", "key_1": "a", "left_count": 2, "right_count": 2}]');
CREATE TABLE shop_seamgate.node_results(invocation_id VARCHAR, unique_id VARCHAR, status VARCHAR, started_at TIMESTAMP, completed_at TIMESTAMP, failures BIGINT, message VARCHAR, fingerprint VARCHAR, details VARCHAR);
insert into shop_seamgate.node_results values
('83a1d835-62ab-4cf8-8704-da200e630e25', 'model.shop.events', 'began', null, null, null, null, null, null),
('83a1d835-62ab-4cf8-8704-da200e630e25', 'model.shop.fct', 'began', null, null, null, null, null, null),
('83a1d835-62ab-4cf8-8704-da200e630e25', 'model.shop.events', 'success', '2020-03-02 09:17:07.561371', '2020-03-02 09:17:07.740583', null, null, '8d81ffe00da58538', '{"relation": ["warehouse", "shop", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('83a1d835-62ab-4cf8-8704-da200e630e25', 'model.shop.fct', 'success', '2020-03-02 09:17:07.771141', '2020-03-02 09:17:08.034118', null, null, '4207521d3c6c9c55', '{"relation": ["warehouse", "shop", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
('83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'pass', '2020-03-02 09:17:08.049233', '2020-03-02 09:17:08.393275', 0, null, '7ed60b3415ba3094', null),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'model.shop.events', 'began', null, null, null, null, null, null),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'model.shop.fct', 'began', null, null, null, null, null, null),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'model.shop.events', 'success', '2020-03-02 09:17:13.169375', '2020-03-02 09:17:13.372699', null, null, '8d81ffe00da58538', '{"relation": ["warehouse", "shop", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'model.shop.fct', 'success', '2020-03-02 09:17:13.392458', '2020-03-02 09:17:13.661511', null, null, '4207521d3c6c9c55', '{"relation": ["warehouse", "shop", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'fail', '2020-03-02 09:17:13.677742', '2020-03-02 09:17:14.157210', 4, 'Got 4 results, configured to fail if != 0', '7ed60b3415ba3094', null),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'model.shop.events', 'began', null, null, null, null, null, null),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'model.shop.fct', 'began', null, null, null, null, null, null),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'model.shop.events', 'success', '2020-03-02 09:17:19.835371', '2020-03-02 09:17:20.078015', null, null, '8d81ffe00da58538', '{"relation": ["warehouse", "shop", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'model.shop.fct', 'success', '2020-03-02 09:17:20.102169', '2020-03-02 09:17:20.281026', null, null, '4207521d3c6c9c55', '{"relation": ["warehouse", "shop", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'pass', '2020-03-02 09:17:20.307502', '2020-03-02 09:17:20.672481', 0, null, '7ed60b3415ba3094', null),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'model.shop.events', 'began', null, null, null, null, null, null),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'model.shop.fct', 'began', null, null, null, null, null, null),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'model.shop.events', 'success', '2020-03-02 09:17:26.104718', '2020-03-02 09:17:26.233917', null, null, '8d81ffe00da58538', '{"relation": ["warehouse", "shop", "events"], "materialized": "incremental", "parents": ["source.shop.raw.orders"], "full_refresh": false}'),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'model.shop.fct', 'success', '2020-03-02 09:17:26.248445', '2020-03-02 09:17:26.363168', null, null, '4207521d3c6c9c55', '{"relation": ["warehouse", "shop", "fct"], "materialized": "table", "parents": ["source.shop.raw.customers", "source.shop.raw.orders"], "full_refresh": false}'),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'fail', '2020-03-02 09:17:26.367845', '2020-03-02 09:17:26.668192', 4, 'Got 4 results, configured to fail if != 0', '7ed60b3415ba3094', null);
CREATE TABLE shop_seamgate.objects(change_id BIGINT, recorded_at TIMESTAMP, "event" VARCHAR, kind VARCHAR, object_schema VARCHAR, object_name VARCHAR, unique_id VARCHAR, invocation_id VARCHAR, check_id VARCHAR, row_count BIGINT, is_cut BOOLEAN);
insert into shop_seamgate.objects values
(1, '2020-03-02 09:17:10.149862', 'created', 'release', 'shop_seamgate_releases', 'r1_events_99dacb02', 'model.shop.events', '83a1d835-62ab-4cf8-8704-da200e630e25', null, null, null),
(1, '2020-03-02 09:17:10.149862', 'created', 'view', 'shop_published', 'events', 'model.shop.events', '83a1d835-62ab-4cf8-8704-da200e630e25', null, null, null),
(1, '2020-03-02 09:17:10.149862', 'created', 'release', 'shop_seamgate_releases', 'r1_fct_eb6aaff4', 'model.shop.fct', '83a1d835-62ab-4cf8-8704-da200e630e25', null, null, null),
(1, '2020-03-02 09:17:10.149862', 'created', 'view', 'shop_published', 'fct', 'model.shop.fct', '83a1d835-62ab-4cf8-8704-da200e630e25', null, null, null),
(1, '2020-03-02 09:17:10.149862', 'created', 'view', 'shop_published', 'seamgate_status', null, null, null, null, null),
(1, '2020-03-02 09:17:10.149862', 'created', 'view', 'shop_published', 'seamgate_measurements', null, null, null, null, null),
(2, '2020-03-02 09:17:15.244236', 'created', 'candidate', 'shop_seamgate_quarantine', 'c2_fct_2c749be7', 'model.shop.fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, 4, false),
(2, '2020-03-02 09:17:15.244236', 'created', 'evidence', 'shop_seamgate_quarantine', 'e2_fct_a8fbc782', 'model.shop.fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 1, false),
(2, '2020-03-02 09:17:15.244236', 'created', 'release', 'shop_seamgate_releases', 'r2_events_b1c6b372', 'model.shop.events', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, null, null),
(4, '2020-03-02 09:17:16.866811', 'created', 'release', 'shop_seamgate_releases', 'r3_fct_f0c91454', 'model.shop.fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, null, null),
(5, '2020-03-02 09:17:22.287470', 'created', 'release', 'shop_seamgate_releases', 'r4_events_3c0699ee', 'model.shop.events', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', null, null, null),
(5, '2020-03-02 09:17:22.287470', 'created', 'release', 'shop_seamgate_releases', 'r4_fct_97955a40', 'model.shop.fct', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', null, null, null),
(7, '2020-03-02 09:17:27.529862', 'created', 'candidate', 'shop_seamgate_quarantine', 'c7_events_f945a9f4', 'model.shop.events', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', null, 3, false),
(7, '2020-03-02 09:17:27.529862', 'created', 'candidate', 'shop_seamgate_quarantine', 'c7_fct_16c27d24', 'model.shop.fct', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', null, 4, false),
(7, '2020-03-02 09:17:27.529862', 'created', 'evidence', 'shop_seamgate_quarantine', 'e7_fct_e38c09fa', 'model.shop.fct', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 1, false),
(8, '2020-03-02 09:17:28.328373', 'created', 'reset', 'shop_seamgate_quarantine', 'k8_events_2536a640', 'model.shop.events', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', null, 3, false);
CREATE TABLE shop_seamgate.overrides(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, author VARCHAR, reason VARCHAR, expires_at TIMESTAMP, accepted VARCHAR);
insert into shop_seamgate.overrides values
(3, '2020-03-02 09:17:16.154863', 'model.shop.fct', 'fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'on-call', 'it''s known', null, '[{"reason": "check_failed", "subject": "one_customer", "check_id": "test.shop.one_customer.801b82bf00", "failures": 4}]');
CREATE TABLE shop_seamgate.release_checks(change_id BIGINT, recorded_at TIMESTAMP, table_name VARCHAR, check_id VARCHAR, invocation_id VARCHAR);
insert into shop_seamgate.release_checks values
(1, '2020-03-02 09:17:10.149862', 'r1_fct_eb6aaff4', 'test.shop.one_customer.801b82bf00', '83a1d835-62ab-4cf8-8704-da200e630e25'),
(4, '2020-03-02 09:17:16.866811', 'r3_fct_f0c91454', 'test.shop.one_customer.801b82bf00', 'f56fb7f0-822a-4188-b0f6-5ded04f117af'),
(5, '2020-03-02 09:17:22.287470', 'r4_fct_97955a40', 'test.shop.one_customer.801b82bf00', '0e3b63d1-63c2-47d2-aa50-3ceee0763256');
CREATE TABLE shop_seamgate.releases(change_id BIGINT, recorded_at TIMESTAMP, "release" BIGINT, kind VARCHAR, origin BIGINT, unique_id VARCHAR, model VARCHAR, view_schema VARCHAR, view_name VARCHAR, table_name VARCHAR, invocation_id VARCHAR, built_at TIMESTAMP, has_rows BOOLEAN, grants VARCHAR);
insert into shop_seamgate.releases values
(1, '2020-03-02 09:17:10.149862', 1, 'publish', 1, 'model.shop.events', 'events', 'shop_published', 'events', 'r1_events_99dacb02', '83a1d835-62ab-4cf8-8704-da200e630e25', '2020-03-02 09:17:07.713048', true, '{}'),
(1, '2020-03-02 09:17:10.149862', 1, 'publish', 1, 'model.shop.fct', 'fct', 'shop_published', 'fct', 'r1_fct_eb6aaff4', '83a1d835-62ab-4cf8-8704-da200e630e25', '2020-03-02 09:17:08.006583', true, '{}'),
(2, '2020-03-02 09:17:15.244236', 2, 'publish', 2, 'model.shop.events', 'events', 'shop_published', 'events', 'r2_events_b1c6b372', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', '2020-03-02 09:17:13.352715', true, '{}'),
(4, '2020-03-02 09:17:16.866811', 3, 'publish', 3, 'model.shop.fct', 'fct', 'shop_published', 'fct', 'r3_fct_f0c91454', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', '2020-03-02 09:17:13.641527', true, '{}'),
(5, '2020-03-02 09:17:22.287470', 4, 'publish', 4, 'model.shop.events', 'events', 'shop_published', 'events', 'r4_events_3c0699ee', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', '2020-03-02 09:17:20.052558', true, '{}'),
(5, '2020-03-02 09:17:22.287470', 4, 'publish', 4, 'model.shop.fct', 'fct', 'shop_published', 'fct', 'r4_fct_97955a40', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', '2020-03-02 09:17:20.255569', true, '{}'),
(6, '2020-03-02 09:17:23.569030', 5, 'rollback', 2, 'model.shop.events', 'events', 'shop_published', 'events', 'r2_events_b1c6b372', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', '2020-03-02 09:17:13.352715', true, '{}'),
(6, '2020-03-02 09:17:23.569030', 5, 'rollback', 3, 'model.shop.fct', 'fct', 'shop_published', 'fct', 'r3_fct_f0c91454', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', '2020-03-02 09:17:13.641527', true, '{}');
CREATE TABLE shop_seamgate.runs(invocation_id VARCHAR, "event" VARCHAR, command VARCHAR, target_name VARCHAR, dbt_version VARCHAR, partial_kind VARCHAR, settings VARCHAR, machine_at TIMESTAMP, recorded_at TIMESTAMP);
insert into shop_seamgate.runs values
('83a1d835-62ab-4cf8-8704-da200e630e25', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:07.452027', '2020-03-02 09:17:07.424492'),
('83a1d835-62ab-4cf8-8704-da200e630e25', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:08.484721', '2020-03-02 09:17:08.455425'),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:13.089637', '2020-03-02 09:17:13.069653'),
('f56fb7f0-822a-4188-b0f6-5ded04f117af', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:14.239094', '2020-03-02 09:17:14.219917'),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:19.685721', '2020-03-02 09:17:19.660264'),
('0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:20.784939', '2020-03-02 09:17:20.764652'),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'began', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:26.049841', '2020-03-02 09:17:26.032459'),
('0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'ended', 'build', 'prod', '1.11.16', null, '{"seamgate_keep_releases": null, "seamgate_keep_quarantines": null, "seamgate_keep_release_older_than": null, "seamgate_quarantine_rows": null, "seamgate_lock_timeout": null}', '2020-03-02 09:17:26.739526', '2020-03-02 09:17:26.727190');
CREATE TABLE shop_seamgate.totals(change_id BIGINT, recorded_at TIMESTAMP, invocation_id VARCHAR, check_id VARCHAR, measure VARCHAR, amount DOUBLE, amount_text VARCHAR);
insert into shop_seamgate.totals values
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'failures', 0.0, '0'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.0, '0'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'left_rows', 2.0, '2'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.0, '1'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.0, '0'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.0, '1'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 2.0, '2'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'actual_rows', 2.0, '2'),
(1, '2020-03-02 09:17:10.149862', '83a1d835-62ab-4cf8-8704-da200e630e25', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.0, '0'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'failures', 4.0, '4'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'offending_keys', 1.0, '1'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'left_rows', 2.0, '2'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'right_rows', 2.0, '2'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.0, '0'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 2.0, '2'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 4.0, '4'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'actual_rows', 4.0, '4'),
(2, '2020-03-02 09:17:15.244236', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.0, '0'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'failures', 0.0, '0'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'offending_keys', 0.0, '0'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'left_rows', 3.0, '3'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'right_rows', 1.0, '1'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.0, '0'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 1.0, '1'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 3.0, '3'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'actual_rows', 3.0, '3'),
(5, '2020-03-02 09:17:22.287470', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.0, '0'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'failures', 4.0, '4'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'offending_keys', 1.0, '1'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'left_rows', 2.0, '2'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'right_rows', 2.0, '2'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'unmatched_left_rows', 0.0, '0'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'observed_max_matches', 2.0, '2'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'predicted_rows', 4.0, '4'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'actual_rows', 4.0, '4'),
(7, '2020-03-02 09:17:27.529862', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'test.shop.one_customer.801b82bf00', 'duplicate_left_keys', 0.0, '0');
CREATE TABLE shop_seamgate.verdicts(change_id BIGINT, recorded_at TIMESTAMP, unique_id VARCHAR, model VARCHAR, invocation_id VARCHAR, outcome VARCHAR, view_schema VARCHAR, group_name VARCHAR, "owner" VARCHAR, grain VARCHAR, max_age_seconds BIGINT, open_checks VARCHAR, warnings VARCHAR);
insert into shop_seamgate.verdicts values
(1, '2020-03-02 09:17:10.149862', 'model.shop.events', 'events', '83a1d835-62ab-4cf8-8704-da200e630e25', 'published', 'shop_published', null, null, null, null, '{}', '[]'),
(1, '2020-03-02 09:17:10.149862', 'model.shop.fct', 'fct', '83a1d835-62ab-4cf8-8704-da200e630e25', 'published', 'shop_published', null, 'finance', null, null, '{}', '[]'),
(2, '2020-03-02 09:17:15.244236', 'model.shop.events', 'events', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'published', 'shop_published', null, null, null, null, '{}', '[]'),
(2, '2020-03-02 09:17:15.244236', 'model.shop.fct', 'fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'held', 'shop_published', null, 'finance', null, null, '{"one_customer": 1}', '[]'),
(4, '2020-03-02 09:17:16.866811', 'model.shop.fct', 'fct', 'f56fb7f0-822a-4188-b0f6-5ded04f117af', 'published', 'shop_published', null, 'finance', null, null, '{}', '["fct: one_customer failed, with 4 failures; overridden by on-call: it''s known"]'),
(5, '2020-03-02 09:17:22.287470', 'model.shop.events', 'events', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'published', 'shop_published', null, null, null, null, '{}', '[]'),
(5, '2020-03-02 09:17:22.287470', 'model.shop.fct', 'fct', '0e3b63d1-63c2-47d2-aa50-3ceee0763256', 'published', 'shop_published', null, 'finance', null, null, '{}', '[]'),
(7, '2020-03-02 09:17:27.529862', 'model.shop.events', 'events', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'held', 'shop_published', null, null, null, null, '{}', '[]'),
(7, '2020-03-02 09:17:27.529862', 'model.shop.fct', 'fct', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'held', 'shop_published', null, 'finance', null, null, '{"one_customer": 1}', '[]'),
(8, '2020-03-02 09:17:28.328373', 'model.shop.events', 'events', '0d3e2e2e-5af0-474a-905a-3c52e7f4e477', 'unchanged', 'shop_published', null, null, null, null, '{}', '[]');
CREATE TABLE shop_seamgate_quarantine.c2_fct_2c749be7(id INTEGER);
insert into shop_seamgate_quarantine.c2_fct_2c749be7 values
(1),
(2),
(1),
(2);
CREATE TABLE shop_seamgate_quarantine.c7_events_f945a9f4(id INTEGER, customer VARCHAR);
insert into shop_seamgate_quarantine.c7_events_f945a9f4 values
(1, 'a'),
(2, 'a'),
(3, 'a');
CREATE TABLE shop_seamgate_quarantine.c7_fct_16c27d24(id INTEGER);
insert into shop_seamgate_quarantine.c7_fct_16c27d24 values
(1),
(2),
(1),
(2);
CREATE TABLE shop_seamgate_quarantine.e2_fct_a8fbc782(failures BIGINT, offending_keys BIGINT, left_rows BIGINT, right_rows BIGINT, unmatched_left_rows BIGINT, observed_max_matches BIGINT, predicted_rows BIGINT, actual_rows BIGINT, duplicate_left_keys BIGINT, problem VARCHAR, key_1 VARCHAR, left_count BIGINT, right_count BIGINT);
insert into shop_seamgate_quarantine.e2_fct_a8fbc782 values
(4, 1, 2, 2, 0, 2, 4, 4, 0, 'duplicate_right_key', 'a', 2, 2);
CREATE TABLE shop_seamgate_quarantine.e7_fct_e38c09fa(failures BIGINT, offending_keys BIGINT, left_rows BIGINT, right_rows BIGINT, unmatched_left_rows BIGINT, observed_max_matches BIGINT, predicted_rows BIGINT, actual_rows BIGINT, duplicate_left_keys BIGINT, problem VARCHAR, key_1 VARCHAR, left_count BIGINT, right_count BIGINT);
insert into shop_seamgate_quarantine.e7_fct_e38c09fa values
(4, 1, 2, 2, 0, 2, 4, 4, 0, 'duplicate_right_key', 'a', 2, 2);
CREATE TABLE shop_seamgate_quarantine.k8_events_2536a640(id INTEGER, customer VARCHAR);
insert into shop_seamgate_quarantine.k8_events_2536a640 values
(1, 'a'),
(2, 'a'),
(3, 'a');
CREATE TABLE shop_seamgate_releases.r1_events_99dacb02(id INTEGER, customer VARCHAR);
insert into shop_seamgate_releases.r1_events_99dacb02 values
(1, 'a'),
(2, 'a');
CREATE TABLE shop_seamgate_releases.r1_fct_eb6aaff4(id INTEGER);
insert into shop_seamgate_releases.r1_fct_eb6aaff4 values
(1),
(2);
CREATE TABLE shop_seamgate_releases.r2_events_b1c6b372(id INTEGER, customer VARCHAR);
insert into shop_seamgate_releases.r2_events_b1c6b372 values
(1, 'a'),
(2, 'a');
CREATE TABLE shop_seamgate_releases.r3_fct_f0c91454(id INTEGER);
insert into shop_seamgate_releases.r3_fct_f0c91454 values
(1),
(2),
(1),
(2);
CREATE TABLE shop_seamgate_releases.r4_events_3c0699ee(id INTEGER, customer VARCHAR);
insert into shop_seamgate_releases.r4_events_3c0699ee values
(1, 'a'),
(2, 'a'),
(3, 'a');
CREATE TABLE shop_seamgate_releases.r4_fct_97955a40(id INTEGER);
insert into shop_seamgate_releases.r4_fct_97955a40 values
(1),
(2),
(3);
CREATE VIEW shop_published.events AS SELECT * FROM shop_seamgate_releases.r2_events_b1c6b372;
CREATE VIEW shop_published.fct AS SELECT * FROM shop_seamgate_releases.r3_fct_f0c91454;
CREATE VIEW shop_published.seamgate_measurements AS SELECT served.model, served."release", measured.model AS measured_model, measured.check_identity AS check_name, measured.check_type, measured.status, measured.measured_at, total.measure, total.amount, total.amount_text, measured.check_id FROM ((((SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM shop_seamgate.releases WHERE (kind != 'adopt')) AS ranked WHERE (place = 1)) AS served INNER JOIN shop_seamgate.release_checks AS behind ON ((behind.table_name = served.table_name))) INNER JOIN shop_seamgate.measurements AS measured ON (((measured.check_id = behind.check_id) AND (measured.invocation_id = behind.invocation_id)))) INNER JOIN shop_seamgate.totals AS total ON (((total.check_id = behind.check_id) AND (total.invocation_id = behind.invocation_id)))) WHERE (served.view_schema = 'shop_published');
CREATE VIEW shop_published.seamgate_status AS SELECT verdict.model, served.view_name, served."release", served.recorded_at AS published_at, served.built_at, CAST(date_part('epoch', (make_timestamp(epoch_us(current_timestamp)) - served.built_at)) AS BIGINT) AS age_seconds, verdict.max_age_seconds, COALESCE((CAST(date_part('epoch', (make_timestamp(epoch_us(current_timestamp)) - served.built_at)) AS BIGINT) > verdict.max_age_seconds), false) AS is_stale, (verdict.outcome = 'held') AS is_held, verdict."owner", verdict.grain, verdict.unique_id FROM ((SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM shop_seamgate.verdicts WHERE true) AS ranked WHERE (place = 1)) AS verdict LEFT JOIN (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY unique_id ORDER BY change_id DESC) AS place FROM shop_seamgate.releases WHERE (kind != 'adopt')) AS ranked WHERE (place = 1)) AS served ON ((served.unique_id = verdict.unique_id))) WHERE (verdict.view_schema = 'shop_published');
